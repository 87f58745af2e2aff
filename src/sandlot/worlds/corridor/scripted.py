"""The hand-coded agent: clockwise agents keep the outer lane, and the others make way for them."""

from sandlot.jit.decorators import inline, kernel
from sandlot.jit.records import Flags, Records
from sandlot.worlds.corridor.agents import Action, Agent
from sandlot.worlds.corridor.grid import CLOCKWISE, Grid

_NONE = -1
_LOOK_AHEAD = 0.09
"""Laps. It knows where everyone is, so it sees farther than a learner."""


@inline
def hand_coded(grid: Grid, agents: Records[Agent], blocked: Flags, me: Agent) -> int:
    sense = 1.0 if me.group == CLOCKWISE else -1.0
    onward = _along_lane(grid, me.square, sense)
    is_free = onward != _NONE and not blocked[me.square + grid.steps[onward]]
    across = _across_lanes(grid, blocked, me.square)
    must_yield = me.group != CLOCKWISE and _someone_is_coming(grid, agents, me)
    if grid.squares[me.square].inner:
        leaves = me.group == CLOCKWISE or (onward == _NONE and not must_yield)
        return _head(me, across if leaves else onward if is_free else _NONE)
    if must_yield and across != _NONE:
        return _head(me, across)
    if must_yield and not is_free:
        back = _along_lane(grid, me.square, -sense)
        return Action.BACKWARD.value if back == (me.facing + 2) & 3 else _head(me, back)
    return _head(me, onward if is_free else _NONE)


@inline
def _along_lane(grid: Grid, square: int, sense: float) -> int:
    here = grid.squares[square]
    for direction in range(len(grid.steps)):
        there = grid.squares[square + grid.steps[direction]]
        gone = (sense * (there.bearing - here.bearing)) % 1.0
        if not there.wall and there.inner == here.inner and 0.0 < gone < 0.5:
            return direction
    return _NONE


@inline
def _across_lanes(grid: Grid, blocked: Flags, square: int) -> int:
    for direction in range(len(grid.steps)):
        beside = square + grid.steps[direction]
        if not blocked[beside] and grid.squares[beside].inner != grid.squares[square].inner:
            return direction
    return _NONE


@inline
def _someone_is_coming(grid: Grid, agents: Records[Agent], me: Agent) -> bool:
    for other in agents:
        gap = (grid.squares[me.square].bearing - grid.squares[other.square].bearing) % 1.0
        if other.group == CLOCKWISE and gap < _LOOK_AHEAD:
            return True
    return False


@kernel
def _head(me: Agent, direction: int) -> int:
    if direction == _NONE:
        return Action.STOP.value
    turns = (direction - me.facing) & 3
    return (
        Action.FORWARD.value
        if turns == 0
        else Action.LEFT.value
        if turns == 3
        else Action.RIGHT.value
    )
