"""Where players stand. Places here are in a side's own frame: it attacks towards +x."""

import numpy as np

from sandlot.jit.decorators import kernel
from sandlot.jit.records import Records
from sandlot.maths.geometry import clamp
from sandlot.worlds.soccer.mind import Line, Mind
from sandlot.worlds.soccer.tactics import Tactics

_LINES = (
    *((1, 0, 0), (1, 0, 0), (1, 0, 1), (1, 0, 2), (1, 1, 2), (2, 1, 2)),
    *((2, 2, 2), (2, 2, 3), (2, 3, 3), (3, 3, 3), (3, 3, 4)),
)
"""Forwards, midfielders and defenders, by the size of the team. Any other keeps goal."""


def new_minds(team_sizes: list[int]) -> Records[Mind]:
    """For each team: its lines from front to back, and each from the middle outwards."""
    lines, lanes = [], []
    for size in team_sizes:
        counts = _LINES[size - 1]
        for line, count in zip(Line, (*counts, size - sum(counts))):
            spread = (np.arange(count) - (count - 1) / 2.0) / max(1.0, (count - 1) / 2.0)
            lines += [line] * count
            lanes += sorted(spread, key=abs)
    return Mind.many(len(lines), line=lines, lane=lanes)


@kernel
def home(mind: Mind, tactics: Tactics, ball: complex, offside: float, attacking: bool) -> complex:
    x, y, lane = ball.real, ball.imag, mind.lane * tactics.width
    narrowing = clamp((abs(x) - 20.0) / 25.0, 0.0, 1.0)
    if mind.line == Line.DEFENCE:
        depth = clamp(
            min(tactics.back_slope * x + tactics.back_line + tactics.push, x - tactics.back_gap),
            tactics.back_lowest,
            1.0,
        )
        across = (
            lane * (tactics.back_width - tactics.back_narrowing * narrowing * (x < 0.0))
            + tactics.back_pull * y
        )
    elif mind.line == Line.MIDFIELD:
        ahead = tactics.middle_attacking if attacking else tactics.middle_defending
        depth = (
            tactics.middle_slope * x + ahead + tactics.push - tactics.holding * (mind.lane == 0.0)
        )
        depth = clamp(depth, -43.0, tactics.middle_highest)
        across = lane * (tactics.middle_width - 4.0 * narrowing) + tactics.middle_pull * y
    else:
        ahead = tactics.front_attacking if attacking else tactics.front_defending
        depth = clamp(0.7 * x + ahead + tactics.push, -16.0, 47.0)
        across = (
            lane * (tactics.front_width - tactics.front_narrowing * narrowing * (x > 0.0))
            + tactics.front_pull * y
        )
    return complex(min(depth, offside - tactics.onside), clamp(across, -31.0, 31.0))


@kernel
def kick_off_place(mind: Mind) -> complex:
    if mind.line == Line.GOAL:
        return -50.0 + 0j
    if mind.line == Line.FORWARD:
        return complex(-1.5 if mind.lane else -10.0, 14.0 * mind.lane)
    return complex(-16.0 if mind.line == Line.MIDFIELD else -26.0, 15.0 * mind.lane)
