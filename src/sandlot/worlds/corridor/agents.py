"""The corridor's agents, and what they can do."""

from enum import IntEnum

from sandlot.jit.decorators import kernel
from sandlot.jit.records import Record
from sandlot.worlds.corridor.grid import CLOCKWISE


class Action(IntEnum):
    FORWARD = 0
    BACKWARD = 1
    LEFT = 2
    RIGHT = 3
    STOP = 4


class Agent(Record):
    group: int
    active_reward: float
    passive_reward: float
    square: int
    facing: int
    way: int
    """The direction in which it should go. Like `facing`, an index of `COMPASS`."""
    state: int
    rivals: int
    """A bit for each agent that it is in conflict with."""
    forward_moves: int
    laps: float
    active_rewards: int
    cooperative_reward: float


@kernel
def way_along(edge: int, group: int) -> int:
    return edge if group == CLOCKWISE else (edge + 2) & 3


@kernel
def way_from(corner: int, group: int) -> int:
    """Corner n lies, clockwise, between edge n - 1 and edge n."""
    return way_along(corner if group == CLOCKWISE else (corner - 1) & 3, group)
