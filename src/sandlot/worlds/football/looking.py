"""Where a player turns its neck; and what the server would then show it."""

import math

import numpy as np

from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import NOBODY, Body, Footballer, Pitch
from sandlot.jit.decorators import kernel
from sandlot.jit.records import Integers, Records
from sandlot.maths.geometry import angle_of, clamp, length, seen_from, square, unit, wrapped
from sandlot.maths.streams import Stream, uniform
from sandlot.worlds.football.memory import FELT_WITHIN, Head, Sighting, Thing, half_view
from sandlot.worlds.football.snapshot import Snapshot

SECTORS = 12
_SECTOR = 360.0 / SECTORS
_AHEAD = 0.85 * np.cos(np.radians(np.arange(SECTORS) * _SECTOR))
"""Near the ball in a match, what lies towards the goal matters more than what lies behind."""
_NECK = 90.0
_OLDEST = 20
_KICKS_SOON = 2.0
_CLEAR_WITHIN, _BLURRED_FROM = 20.0, 40.0


@kernel
def turn_neck(known: Snapshot, head: Head, unseen: Integers) -> None:
    """Look where it has not for longest, but keep the ball in view when it matters.

    `unseen` has the cycles since each sector was seen. The body must face as it next will.
    """
    me, ball, half = known.players[known.me], known.ball, half_view(known)
    gap = ball.position + ball.velocity - me.position - me.velocity
    bearing, distance = angle_of(seen_from(me.facing, gap)), length(gap)
    needs_ball = ball.age >= (1 if distance < 25.0 else 3)
    for index in range(len(known.players)):  # another may be about to kick it
        near = square(known.players[index].position - ball.position) < _KICKS_SOON**2
        needs_ball |= near and index != known.me and 1.0 < distance < 7.0
    ahead = attack(me.side) if known.parameters.half_time > 0 and distance < 20.0 else 0.0
    best, highest = 0.0, -math.inf
    for step in range(-6, 7):
        neck, merit = step * _NECK / 6.0, 0.0
        for sector in range(SECTORS):
            if abs(wrapped(sector * _SECTOR - me.angle - neck)) <= half:
                merit += (1.0 + ahead * _AHEAD[sector]) * min(unseen[sector], _OLDEST)
        off = abs(wrapped(bearing - neck)) - max(half - 14.0, 8.0)
        merit -= 100.0 * needs_ball * max(off, 0.0)
        if merit > highest:
            best, highest = neck, merit
    for sector in range(SECTORS):
        seen = abs(wrapped(sector * _SECTOR - me.angle - best)) <= half
        unseen[sector] = 0 if seen else unseen[sector] + 1
    head.neck_turn = clamp(best, -_NECK, _NECK) - head.neck


@kernel
def simulate_look(
    pitch: Pitch, viewer: int, half: float, head: Head, sightings: Records[Sighting], stream: Stream
) -> None:
    me = pitch.players[viewer]
    face, edge = me.facing * unit(head.neck), math.cos(math.radians(min(half, 180.0)))
    head.looked, head.sightings = True, 0
    for index in range(-1, len(pitch.players)):
        place = pitch.ball.position if index < 0 else pitch.players[index].position
        gap = seen_from(face, place - me.position)
        distance = length(gap)
        in_view = gap.real > edge * distance
        if index == viewer or not (in_view or distance <= FELT_WITHIN):
            continue
        sighting = sightings[head.sightings]
        head.sightings += 1
        # Details fade with distance: first numbers and rates, and then a player's side.
        fade = (distance - _CLEAR_WITHIN) / (_BLURRED_FROM - _CLEAR_WITHIN)
        sighting.has_rates = in_view and (fade <= 0.0 or uniform(stream) >= fade)
        if index < 0:
            sighting.thing = Thing.BALL.value
            measure(pitch.parameters, me, face, pitch.ball, sighting)
        else:
            other = pitch.players[index]
            sighting.thing, sighting.goalie = Thing.PLAYER.value, other.goalie
            sighting.side = other.side if in_view else NOBODY
            sighting.who = index if sighting.has_rates else NOBODY
            sighting.body = _rounded(wrapped(other.angle - me.angle - head.neck), 1.0)
            measure(pitch.parameters, me, face, other, sighting)


@kernel
def measure(
    parameters: Parameters, viewer: Footballer, face: complex, real: Body, sighting: Sighting
) -> None:
    """Rounded as the server rounds."""
    gap = real.position - viewer.position
    distance = max(length(gap), 1e-10)
    seen = _rounded(math.exp(_rounded(math.log(distance), parameters.quantize_step)), 0.1)
    rates = seen_from(gap, real.velocity - viewer.velocity) * (1.0 / distance**2)
    sighting.distance, sighting.direction = seen, _rounded(angle_of(seen_from(face, gap)), 1.0)
    sighting.distance_change = seen * _rounded(rates.real, 0.02)
    sighting.direction_change = _rounded(math.degrees(rates.imag), 0.1)


@kernel
def _rounded(value: float, step: float) -> float:
    return float(np.rint(value / step)) * step
