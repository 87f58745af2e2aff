"""The margins of kicks, against the whole of the other team."""

from sandlot.jit.decorators import kernel, routine
from sandlot.maths.geometry import clamp, length, scaled, with_length
from sandlot.worlds.football.margins import SAFEST, margin_and_spoiler
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.teams import opponents

_FIRM, _HARDEST, _LONGEST_LANE = 1.7, 2.7, 38.0


@kernel
def margin_of(
    known: Snapshot, start: complex, velocity: complex, distance: float, needed: float
) -> float:
    """For a ball kicked at `velocity`, over `distance` metres. Below `needed` it is not exact."""
    speed = length(velocity)
    aim = scaled(velocity, 1.0 / speed)
    return margin_and_spoiler(known, opponents(known), start, aim, speed, distance, needed, 0)[0]


@routine
def lane_margin(known: Snapshot, start: complex, end: complex) -> float:
    """Of a firm pass."""
    distance = clamp(length(end - start), 1.0, _LONGEST_LANE)
    speed = min(_FIRM + (1.0 - known.parameters.ball_decay) * distance, _HARDEST)
    return margin_of(known, start, with_length(end - start, speed), distance, -SAFEST)
