"""Plane geometry. A point or vector is a complex number, and angles are in degrees."""

import math

from sandlot.jit.decorators import kernel
from sandlot.maths.trigonometry import arctangent, on_circle


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@kernel
def cross(a: complex, b: complex) -> float:
    """Positive if `b` lies at a larger angle than `a`."""
    return a.real * b.imag - a.imag * b.real


@kernel
def square(vector: complex) -> float:
    """The squared length."""
    return dot(vector, vector)


@kernel
def length(vector: complex) -> float:
    return math.sqrt(square(vector))  # several times faster than abs(), which guards overflow


@kernel
def scaled(vector: complex, factor: float) -> complex:
    """`vector * factor`, for hot loops: there Numba's full complex product would show."""
    return complex(vector.real * factor, vector.imag * factor)


@kernel
def with_length(vector: complex, wanted: float) -> complex:
    """`vector` rescaled. The zero vector points along +x."""
    actual = length(vector)
    return scaled(vector, wanted / actual) if actual > 0.0 else complex(wanted, 0.0)


@kernel
def capped(vector: complex, limit: float) -> complex:
    return with_length(vector, limit) if square(vector) > limit * limit else vector


@kernel
def unit(angle: float) -> complex:
    return on_circle(math.radians(angle))


@kernel
def angle_of(vector: complex) -> float:
    return math.degrees(arctangent(vector.imag, vector.real))


@kernel
def seen_from(facing: complex, vector: complex) -> complex:
    """`vector` in the frame whose +x is the unit vector `facing`."""
    return complex(dot(facing, vector), cross(facing, vector))


@kernel
def wrapped(angle: float) -> float:
    """The same direction, within [-180, 180)."""
    return angle - 360.0 * math.floor((angle + 180.0) / 360.0)
