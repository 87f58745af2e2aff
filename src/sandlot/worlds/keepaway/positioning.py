"""Keepaway's skills off the ball: GetOpen and BlockPass."""

import math
from typing import Any

import numpy as np

from sandlot.engines.rcss.commands import Command
from sandlot.engines.rcss.pitch import RIGHT
from sandlot.jit.decorators import kernel
from sandlot.jit.records import Floats
from sandlot.maths.geometry import scaled, square, with_length
from sandlot.worlds.football.running import run_to, turn_towards
from sandlot.worlds.football.snapshot import Snapshot

SPOTS = 32
"""The grid's points, and repeats to fill whole vectors."""
_GRID = 5
_CENTRE = _GRID * _GRID // 2
_STEPS = np.linspace(-0.35, 0.35, _GRID, dtype=np.float32)  # in sides of the region
_SPOT_X = np.resize(np.repeat(_STEPS, _GRID), SPOTS)
_SPOT_Y = np.resize(_STEPS, SPOTS)
_LANE_SLOPE = np.float32(0.3)
_FREE, _CLOSED = np.float32(0.0), np.float32(math.inf)
_OPEN_WITHIN = 1.5
_OPEN_SLOPE = math.tan(math.radians(7.0))
_BLOCK_DISTANCE = 4.0
_BLOCKING_WITHIN = 2.0
_BLOCK_SLOPE = math.tan(math.radians(25.0))


@kernel
def get_open(known: Snapshot, passer: complex, crowding: Floats) -> Command:
    """GetOpen."""
    me, best = known.players[known.me], open_spot(known, passer, crowding)
    if square(best - me.position) < _OPEN_WITHIN**2:
        return turn_towards(me, known.ball.position)
    return run_to(known.parameters, me, best, _OPEN_SLOPE)


@kernel
def open_spot(known: Snapshot, passer: complex, crowding: Floats) -> complex:
    """The least crowded point of a grid to which `passer` has a free lane.

    `crowding` is room for `SPOTS` numbers.
    """
    size = known.parameters.keepaway_length
    for spot in range(SPOTS):
        crowding[spot] = 0.0
    for index in range(len(known.players)):
        player = known.players[index]
        place = scaled(player.position, 1.0 / size)
        if index != known.me:
            _add_crowding(place, crowding)
        if player.side == RIGHT:
            _close_lanes(scaled(passer, 1.0 / size), place, crowding)
    return scaled(_least_crowded(crowding), size)


@kernel
def _least_crowded(crowding: Floats) -> complex:
    """The centre, if no lane is free."""
    best, least = _CENTRE, _CLOSED
    for spot in range(_GRID * _GRID):
        best, least = spot if crowding[spot] < least else best, min(least, crowding[spot])
    return complex(_SPOT_X[best], _SPOT_Y[best])


# These two loops were half of a tick's time. In single precision they run eight spots at once.


@kernel
def _add_crowding(player: complex, crowding: Floats) -> None:
    x, y = np.float32(player.real), np.float32(player.imag)
    for spot in range(SPOTS):
        squared = (_SPOT_X[spot] - x) ** 2 + (_SPOT_Y[spot] - y) ** 2
        crowding[spot] += np.float32(1.0) / np.sqrt(squared + np.float32(1e-12))


@kernel
def _close_lanes(passer: complex, taker: complex, crowding: Floats) -> None:
    gap_x, gap_y = np.float32((taker - passer).real), np.float32((taker - passer).imag)
    for spot in range(SPOTS):
        x, y = _SPOT_X[spot] - np.float32(passer.real), _SPOT_Y[spot] - np.float32(passer.imag)
        crowding[spot] += _CLOSED if _in_lane(x, y, gap_x, gap_y) else _FREE


@kernel
def _in_lane(lane_x: Any, lane_y: Any, x: Any, y: Any) -> bool:
    """In the precision that it is given, single or double."""
    in_cone = abs(lane_x * y - lane_y * x) < _LANE_SLOPE * (lane_x * x + lane_y * y)
    return bool(in_cone & (x * x + y * y < lane_x * lane_x + lane_y * lane_y))


@kernel
def takers_in_lane(known: Snapshot, start: complex, end: complex) -> int:
    lane, count = end - start, 0
    for player in known.players:
        if player.side == RIGHT:
            gap = player.position - start
            count += int(_in_lane(lane.real, lane.imag, gap.real, gap.imag))
    return count


@kernel
def block_pass(known: Snapshot, keeper: int) -> Command:
    """BlockPass: stand between the ball and `keeper`, near the keeper."""
    me, marked = known.players[known.me], known.players[keeper].position
    spot = marked + with_length(known.ball.position - marked, _BLOCK_DISTANCE)
    if square(spot - me.position) < _BLOCKING_WITHIN**2:
        return turn_towards(me, known.ball.position)
    return run_to(known.parameters, me, spot, _BLOCK_SLOPE)
