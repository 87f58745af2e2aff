"""Sines and arctangents to within 1e-15, from a table and a few terms of a series.

The C library's round the last bit correctly, at several times the cost: a third of a tank's turn.
"""

import math

import numpy as np

from sandlot.jit.decorators import kernel

_POINTS = 256
_STEP = math.tau / _POINTS
_CIRCLE = np.array([complex(math.cos(n * _STEP), math.sin(n * _STEP)) for n in range(_POINTS)])
_SLOPES = 32
_ARCTANGENTS = np.array([math.atan(n / _SLOPES) for n in range(2 * _SLOPES)])


@kernel
def on_circle(radians: float) -> complex:
    """The cosine and the sine, of an angle within a few turns of 0."""
    steps = math.floor(radians * (1.0 / _STEP) + 0.5)
    rest = radians - steps * _STEP
    square = rest * rest
    cos = 1.0 - square * (1 / 2 - square * (1 / 24 - square * (1 / 720)))
    sin = rest - rest * square * (1 / 6 - square * (1 / 120))
    return complex(_CIRCLE[steps & (_POINTS - 1)]) * complex(cos, sin)


@kernel
def arctangent(y: float, x: float) -> float:
    """As `math.atan2`, for finite numbers."""
    low, high = min(abs(x), abs(y)), max(abs(x), abs(y))
    slope = low / high if high > 0.0 else 0.0
    steps = int(slope * _SLOPES + 0.5) & (2 * _SLOPES - 1)
    near = steps * (1.0 / _SLOPES)
    rest = (slope - near) / (1.0 + slope * near)
    square = rest * rest
    series = rest - rest * square * (1 / 3 - square * (1 / 5 - square * (1 / 7)))
    angle = float(_ARCTANGENTS[steps]) + series
    angle = math.pi / 2.0 - angle if abs(y) > abs(x) else angle
    return math.copysign(math.pi - angle if math.copysign(1.0, x) < 0.0 else angle, y)
