"""What a world looks like, as shapes that any viewer can draw. y grows downwards."""

from collections.abc import Iterable
from typing import NamedTuple


class Shape(NamedTuple):
    """One point is a disc of `radius`; two, a line of that half-width; more, a polygon."""

    points: tuple[complex, ...]
    colour: str
    radius: float = 0.0
    seat: int | None = None
    """Whom a click on it picks."""
    jpeg: bytes = b""
    """A picture, between two corners."""


class Backdrop(NamedTuple):
    """What stays the same throughout a game."""

    top_left: complex
    bottom_right: complex
    colour: str
    shapes: list[Shape]
    ticks_a_second: float


def disc(centre: complex, radius: float, colour: str, seat: int | None = None) -> Shape:
    return Shape((complex(centre),), colour, radius, seat)


def line(start: complex, end: complex, width: float, colour: str) -> Shape:
    return Shape((complex(start), complex(end)), colour, width / 2.0)


def polygon(points: Iterable[complex], colour: str, seat: int | None = None) -> Shape:
    return Shape(tuple(map(complex, points)), colour, seat=seat)


def picture(top_left: complex, bottom_right: complex, jpeg: bytes) -> Shape:
    return Shape((top_left, bottom_right), "", jpeg=jpeg)


def box(centre: complex, half: complex, colour: str) -> Shape:
    """A rectangle from `centre - half` to `centre + half`."""
    corners = (half, -half.conjugate(), -half, half.conjugate())
    return polygon((centre + corner for corner in corners), colour)
