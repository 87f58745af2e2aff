"""Where a player turns its neck, and how wide it makes its view."""

import math

import numpy as np

from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.percepts import NECK, Width, half_view
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import kernel, natural, routine
from sandlot.maths.geometry import angle_of, clamp, length, seen_from, square
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.football.viewer import SECTORS, Viewer

_SECTOR = 360.0 / SECTORS
_AHEAD = 0.8 * np.cos(np.radians((np.arange(SECTORS) + 0.5) * _SECTOR))
"""Near the ball in a match, what lies towards the goal matters more than what lies behind."""
_OLDEST = 15.0
_NARROW_WITHIN, _NORMAL_WITHIN = 15.0, 30.0
_KICKS_SOON, _INVOLVED, _MATTERS_WITHIN = 2.2, 8.0, 25.0
_CHOICES = 7
_WATCHED = 15.0


@routine
def look_round(known: Snapshot, viewer: Viewer) -> None:
    """Look where it has not for longest, but keep the ball in view when that matters.

    The body must face as it next will.
    """
    me, ball, gesture = known.players[known.me], known.ball, viewer.gesture
    gap = ball.position + ball.velocity - me.position - me.velocity
    distance, gesture.neck_turn = length(gap), 0.0
    gesture.width = _width(known, distance)
    if viewer.waited + 1 < gesture.width:
        return
    half, low, high = half_view(known.parameters, gesture.width), -NECK, NECK
    if _needs_ball(known, viewer, distance):
        bearing, slack = (
            angle_of(seen_from(me.facing, gap)),
            max(half - 12.0 - 12.0 / distance, 5.0),
        )
        if abs(bearing) < NECK + half:
            low, high = clamp(bearing - slack, -NECK, NECK), clamp(bearing + slack, -NECK, NECK)
    _add_up_needs(known, viewer, distance)
    best, highest = 0.0, -math.inf
    for choice in range(_CHOICES):
        neck = low + (high - low) * choice / (_CHOICES - 1.0)
        merit = _need_below(viewer, me.angle + neck + half) - _need_below(
            viewer, me.angle + neck - half
        )
        best, highest = (neck, merit) if merit > highest + 1e-3 else (best, highest)
    gesture.neck_turn = float(np.rint(best - viewer.neck))
    first = int((me.angle + best - half + 720.0) / _SECTOR + 0.5)
    for sector in range(first, first + int(2.0 * half / _SECTOR)):
        viewer.seen_at[natural(sector) % SECTORS] = viewer.ticks


@kernel
def _width(known: Snapshot, distance: float) -> int:
    """A wider view comes less often, which a player can afford only far from the ball."""
    if distance < _NARROW_WITHIN or known.ball.doubts or known.parameters.half_time <= 0:
        return Width.NARROW.value
    return Width.NORMAL.value if distance < _NORMAL_WITHIN else Width.WIDE.value


@kernel
def _needs_ball(known: Snapshot, viewer: Viewer, distance: float) -> bool:
    ball = known.ball
    if ball.doubts or distance < 0.7:
        return False
    if distance > _NARROW_WITHIN:
        return ball.age >= 3 or viewer.speed_variance > 0.1
    needs = ball.age > 0 or viewer.speed_variance > 0.09**2
    for index in range(len(known.players)):  # an opponent may be about to kick it
        is_near = square(known.players[index].position - ball.position) < _KICKS_SOON**2
        needs |= is_near and known.players[index].side != known.players[known.me].side
    return needs


@kernel
def _add_up_needs(known: Snapshot, viewer: Viewer, distance: float) -> None:
    """For each edge of a sector, the need to look at all before it."""
    me, needs = known.players[known.me], viewer.needs
    is_attacking = known.parameters.half_time > 0 and distance < _NARROW_WITHIN
    ahead = attack(me.side) * is_attacking
    for sector in range(SECTORS):
        age = min(viewer.ticks - viewer.seen_at[sector], _OLDEST)
        needs[sector + 1] = 0.4 * age * (1.0 + ahead * _AHEAD[sector])
    for index in range(len(known.players) if distance < _INVOLVED else 0):
        other = known.players[index]
        gap = other.position - me.position
        if other.age and square(gap) < _MATTERS_WITHIN**2:
            sector = _sector_of(gap)
            nearness = 2.0 - length(gap) / _MATTERS_WITHIN
            needs[sector + 1] += min(other.age, 8) * nearness * (1.0 + ahead * _AHEAD[sector])
    if viewer.watches != NOBODY:
        other = known.players[viewer.watches]
        needs[_sector_of(other.position - me.position) + 1] += _WATCHED * min(other.age, 8)
    for sector in range(SECTORS):
        needs[sector + 1] += needs[sector]


@kernel
def unseen_for(viewer: Viewer, gap: complex) -> int:
    """The ticks since it last looked that way."""
    return int(viewer.ticks - viewer.seen_at[_sector_of(gap)])


@kernel
def _sector_of(gap: complex) -> int:
    return natural(int((angle_of(gap) + 360.0) / _SECTOR)) % SECTORS


@kernel
def _need_below(viewer: Viewer, angle: float) -> float:
    turns, edge = divmod(natural(int((angle + 720.0) / _SECTOR + 0.5)), SECTORS)
    return float(turns * viewer.needs[SECTORS] + viewer.needs[edge])
