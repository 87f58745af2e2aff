"""Keepaway's skills off the ball: GetOpen and BlockPass."""

import math

from sandlot.core.geometry import cross, dot, square, with_length
from sandlot.core.jit import kernel
from sandlot.engines.rcss.commands import Command
from sandlot.engines.rcss.pitch import RIGHT
from sandlot.worlds.football.running import run_to, turn_towards
from sandlot.worlds.football.snapshot import Snapshot

_GRID = 5
_GRID_SPAN = 0.7
_LANE_SLOPE = 0.3
_OPEN_WITHIN = 1.5
_OPEN_SLOPE = math.tan(math.radians(7.0))
_BLOCK_DISTANCE = 4.0
_BLOCKING_WITHIN = 2.0
_BLOCK_SLOPE = math.tan(math.radians(25.0))


@kernel
def get_open(known: Snapshot, passer: complex) -> Command:
    """GetOpen: run to the least crowded point of a grid to which `passer` has a free lane."""
    parameters, me = known.parameters, known.players[known.me]
    step_x = _GRID_SPAN * parameters.keepaway_length / (_GRID - 1)
    step_y = _GRID_SPAN * parameters.keepaway_width / (_GRID - 1)
    best, least = 0j, math.inf
    for column in range(_GRID):
        for row in range(_GRID):
            point = complex((column - _GRID // 2) * step_x, (row - _GRID // 2) * step_y)
            crowding = _crowding(known, point)
            if crowding < least and takers_in_lane(known, passer, point) == 0:
                best, least = point, crowding
    if square(best - me.position) < _OPEN_WITHIN**2:
        return turn_towards(parameters, me, known.ball.position)
    return run_to(parameters, me, best, _OPEN_SLOPE)


@kernel
def _crowding(known: Snapshot, point: complex) -> float:
    total = 0.0
    for index in range(len(known.players)):
        if index != known.me:
            total += 1.0 / math.sqrt(square(known.players[index].position - point) + 1e-12)
    return total


@kernel
def takers_in_lane(known: Snapshot, start: complex, end: complex) -> int:
    lane, count = end - start, 0
    for player in known.players:
        if player.side == RIGHT:
            gap = player.position - start
            in_cone = abs(cross(lane, gap)) < _LANE_SLOPE * dot(lane, gap)
            count += in_cone and square(gap) < square(lane)
    return count


@kernel
def block_pass(known: Snapshot, keeper: int) -> Command:
    """BlockPass: stand between the ball and `keeper`, near the keeper."""
    me, marked = known.players[known.me], known.players[keeper].position
    spot = marked + with_length(known.ball.position - marked, _BLOCK_DISTANCE)
    if square(spot - me.position) < _BLOCKING_WITHIN**2:
        return turn_towards(known.parameters, me, known.ball.position)
    return run_to(known.parameters, me, spot, _BLOCK_SLOPE)
