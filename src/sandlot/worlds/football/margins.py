"""A margin is how many cycles the ball is ahead of the opponent who could best cut it off."""

from sandlot.engines.rcss.pitch import Footballer, reach
from sandlot.jit.decorators import inline, kernel, natural
from sandlot.jit.records import Records
from sandlot.maths.geometry import clamp, dot, length, scaled, seen_from
from sandlot.worlds.football.snapshot import Snapshot

SAFEST = 8.0

_CYCLES_A_METRE, _REACTION, _QUARTER_TURN = 1.23, 2.3, 0.86
"""An opponent's, in noticing a kick and gathering speed, and in turning."""
_RUNS_ON = 2.7
"""Times its velocity, before it has noticed."""
_STALE_PACE, _STALEST = 0.325, 2.0


@inline
def margin_and_spoiler(
    known: Snapshot,
    rivals: Records[Footballer],
    start: complex,
    aim: complex,
    speed: float,
    distance: float,
    needed: float,
    spoiler: int,
) -> tuple[float, int]:
    """Also the last opponent to bring a margin below `needed`.

    That one is tried first, since whoever spoils one pass mostly spoils the next.
    """
    margin, loss = SAFEST, 1.0 - known.parameters.ball_decay
    longest = distance / (speed - 0.55 * loss * distance)
    for turn in range(spoiler, spoiler + len(rivals)):
        index = natural(turn if turn < len(rivals) else turn - len(rivals))
        other = rivals[index]
        place = seen_from(aim, other.position + scaled(other.velocity, _RUNS_ON) - start)
        head_start = arms_length(known, other)
        off_path = max(abs(place.imag), -place.real, place.real - distance) - head_start
        if cycles_to_run(off_path * _CYCLES_A_METRE, _REACTION) - longest >= margin:
            continue
        facing = seen_from(aim, other.facing)
        # An opponent does best a little beyond the nearest point, where the ball is slower.
        for along in (place.real, place.real + 0.7 * abs(place.imag), distance):
            met = clamp(along, min(speed, distance), distance)
            gap = length(met - place) + 1e-9
            reaction = _REACTION + _QUARTER_TURN * (1.0 - dot(facing, met - place) / gap)
            cycles = cycles_to_run((gap - head_start) * _CYCLES_A_METRE, reaction) + other.frozen
            margin = min(margin, cycles - met / (speed - 0.55 * loss * met))
        if margin < needed:
            return max(margin, -SAFEST), index
    return max(margin, -SAFEST), spoiler


@kernel
def arms_length(known: Snapshot, other: Footballer) -> float:
    """Its reach, and a head start that grows with the time since it was seen."""
    return reach(known.parameters, other) + min(_STALE_PACE * other.age, _STALEST)


@kernel
def cycles_to_run(at_full_speed: float, reaction: float) -> float:
    """A very short step loses less than the whole `reaction`."""
    return max(0.0, min(at_full_speed + reaction, at_full_speed * (1.0 + 2.0 * reaction)))
