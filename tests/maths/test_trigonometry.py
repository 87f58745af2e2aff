import cmath
import math

import numpy as np

from sandlot.maths.trigonometry import arctangent, on_circle


def test_they_agree_with_the_c_library():
    rng = np.random.default_rng(0)
    for angle in rng.uniform(-7, 7, 20_000):
        assert abs(on_circle(angle) - cmath.rect(1, angle)) < 2e-15
    for y, x in rng.normal(size=(20_000, 2)) * 10.0 ** rng.integers(-3, 3, (20_000, 2)):
        assert abs(arctangent(y, x) - math.atan2(y, x)) < 1e-15


def test_along_the_axes_they_agree_to_the_bit():
    for quarters in range(4):
        assert on_circle(quarters * math.pi / 2) == cmath.rect(1, quarters * math.pi / 2)
    for y in (-2.0, -0.0, 0.0, 2.0):
        for x in (-2.0, -0.0, 0.0, 2.0):
            assert repr(arctangent(y, x)) == repr(math.atan2(y, x))
