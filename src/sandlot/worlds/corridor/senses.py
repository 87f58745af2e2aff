"""What an agent sees: each square in view is empty, a wall, or an agent of one group.

A state is those squares as digits in base 4, above two digits for the agent's own group and,
if it has a compass, for the way that it should go.
"""

from enum import IntEnum
from typing import Literal, TypeAlias

from sandlot.core.spaces import Feature

FieldOfView: TypeAlias = Literal["rectangle", "diamond", "cross"]

OWN_DIGITS = 2


class Seen(IntEnum):
    EMPTY = 0
    WALL = 1
    CLOCKWISE = 2
    ANTICLOCKWISE = 3


def squares_in_view(shape: FieldOfView) -> list[complex]:
    """As ahead + right * 1j. Every shape reaches two squares ahead and aside, and one behind."""
    rectangle = [(ahead, right) for ahead in (2, 1, 0, -1) for right in range(-2, 3)]
    return [
        complex(ahead, right)
        for ahead, right in rectangle
        if (ahead, right) != (0, 0)
        and (shape != "diamond" or abs(ahead) + abs(right) <= 2)
        and (shape != "cross" or ahead * right == 0)
    ]


def features(shape: FieldOfView, compass: bool) -> tuple[Feature, ...]:
    unit = "0 empty, 1 wall, 2 clockwise, 3 anticlockwise"
    # A policy is matched to a world by its features' names.
    way = "way to go, by the compass" if compass else "way to go"
    return (
        Feature("own group", "0 clockwise, 1 anticlockwise", 0, 1, 0.5),
        Feature(way, "right turns; 0 with no compass", 0, 3, 0.5),
        *(Feature(_name(square), unit, 0, 3, 0.5) for square in squares_in_view(shape)),
    )


def _name(square: complex) -> str:
    ahead, right = int(square.real), int(square.imag)
    along = [f"{abs(ahead)} {'ahead' if ahead > 0 else 'behind'}"] * (ahead != 0)
    aside = [f"{abs(right)} {'right' if right > 0 else 'left'}"] * (right != 0)
    return ", ".join(along + aside)


def view_in(state: int, shape: FieldOfView) -> dict[complex, Seen]:
    """The squares that a state stands for."""
    squares = enumerate(squares_in_view(shape), OWN_DIGITS)
    return {square: Seen(state >> 2 * digit & 3) for digit, square in squares}
