"""A margin is how many cycles the ball is ahead of the opponent who could best cut it off."""

from sandlot.engines.rcss.pitch import Footballer, reach
from sandlot.jit.decorators import inline, kernel, natural
from sandlot.maths.geometry import clamp, length, scaled, seen_from
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.teams import opponents

SAFEST = 8.0

_REACTION = 1.6
"""Cycles lost in turning and gathering speed."""
_STALE_PACE, _STALEST = 0.35, 2.0


@kernel
def margin_of(known: Snapshot, velocity: complex, distance: float, needed: float) -> float:
    """For a ball kicked at `velocity`, over `distance` metres. Below `needed` it is not exact."""
    return margin_and_spoiler(known, velocity, distance, needed, 0)[0]


@inline
def margin_and_spoiler(
    known: Snapshot, velocity: complex, distance: float, needed: float, spoiler: int
) -> tuple[float, int]:
    """Also the last opponent to bring a margin below `needed`.

    That one is tried first, since whoever spoils one pass mostly spoils the next.
    """
    rivals, speed, margin = opponents(known), length(velocity), SAFEST
    aim, loss = scaled(velocity, 1.0 / speed), 1.0 - known.parameters.ball_decay
    longest = distance / (speed - 0.55 * loss * distance)
    for turn in range(spoiler, spoiler + len(rivals)):
        index = natural(turn if turn < len(rivals) else turn - len(rivals))
        other = rivals[index]
        place = seen_from(aim, other.position - known.ball.position)
        head_start = arms_length(known, other)
        off_path = max(abs(place.imag), -place.real, place.real - distance) - head_start
        if cycles_to_run(off_path) - longest >= margin:
            continue
        # An opponent does best a little beyond the nearest point, where the ball is slower.
        for along in (place.real, place.real + 0.7 * abs(place.imag), distance):
            met = clamp(along, min(speed, distance), distance)
            ball_cycles = met / (speed - 0.55 * loss * met)
            gap = length(place - met) - head_start
            margin = min(margin, cycles_to_run(gap) + other.frozen - ball_cycles)
        if margin < needed:
            return max(margin, -SAFEST), index
    return max(margin, -SAFEST), spoiler


@kernel
def arms_length(known: Snapshot, other: Footballer) -> float:
    """Its reach, and a head start that grows with the time since it was seen."""
    unseen = min(_STALE_PACE * other.age, _STALEST)
    return reach(known.parameters, other) + 0.2 * other.goalie + unseen


@kernel
def cycles_to_run(distance: float) -> float:
    return max(0.0, min(distance + _REACTION, distance * (1.0 + 2.0 * _REACTION)))
