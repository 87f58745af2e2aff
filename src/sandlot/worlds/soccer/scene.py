"""How a match is drawn."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sandlot.core.scene import Backdrop, Shape, box, disc, line
from sandlot.engines.rcss import areas
from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH
from sandlot.engines.rcss.parameters import CYCLES_A_SECOND
from sandlot.engines.rcss.pitch import Pitch, is_sent_off

_SHIRTS, _GOALIES = ("#ffd23f", "#e4572e"), ("#80ed99", "#c77dff")
_CHALK, _DARK = "#eaf4ea", "#22303c"
_MOST_GOALS_SHOWN = 20


class Figure(NamedTuple):
    seat: int
    side: int
    goalie: bool
    place: complex
    facing: complex


def backdrop() -> Backdrop:
    half = complex(HALF_LENGTH, HALF_WIDTH)
    circle = areas.CLEAR_DISTANCE * np.exp(1j * np.linspace(0.0, 2.0 * np.pi, 41))
    paths = [list(circle), [-1j * HALF_WIDTH, 1j * HALF_WIDTH]]
    boxes = (
        (0.0, HALF_WIDTH),
        (areas.PENALTY_X, areas.PENALTY_Y),
        (areas.GOAL_AREA_X, areas.GOAL_AREA_Y),
    )
    for end in (-1.0, 1.0):
        for x, y in (*boxes, (HALF_LENGTH + 2.0, 7.01)):
            corners = ((x, -y), (HALF_LENGTH, -y), (HALF_LENGTH, y), (x, y), (x, -y))
            paths.append([end * complex(*corner) for corner in corners])
    chalk = [line(*ends, 0.25, _CHALK) for path in paths for ends in pairwise(path)]
    corner = half + 4.0 + 4.0j
    return Backdrop(-corner, corner, "#2f7547", [box(0j, half, "#3f9159"), *chalk], CYCLES_A_SECOND)


def figures(pitch: Pitch) -> list[Shape]:
    players = (
        Figure(seat, it.side, it.goalie, it.position, it.facing)
        for seat, it in enumerate(pitch.players)
        if not is_sent_off(it)
    )
    return shapes(players, pitch.ball.position, (pitch.play.goals_left, pitch.play.goals_right))


def shapes(players: Iterable[Figure], ball: complex, score: Sequence[int]) -> list[Shape]:
    """Players are as large as their reach. Each goal is a dot above the pitch."""
    drawn = []
    for seat, side, goalie, at, facing in players:
        shirt = (_GOALIES if goalie else _SHIRTS)[side]
        drawn += [disc(at, 1.05, shirt, seat), line(at, at + 1.05 * facing, 0.3, _DARK)]
    for side, goals in enumerate(score):
        places = -areas.attack(side) * (2.0 + 2.0 * np.arange(min(goals, _MOST_GOALS_SHOWN)))
        drawn += [disc(complex(x, -HALF_WIDTH - 2.2), 0.7, _SHIRTS[side]) for x in places]
    return [*drawn, disc(ball, 0.7, _DARK), disc(ball, 0.52, "#ffffff")]
