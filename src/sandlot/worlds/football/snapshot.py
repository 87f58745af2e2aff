"""What a player knows of the pitch. Skills and features read nothing else."""

import math
from typing import NamedTuple

from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import Body, Footballer, can_reach
from sandlot.jit.decorators import compiled, kernel
from sandlot.jit.records import Records
from sandlot.maths.geometry import square


@compiled
class Snapshot(NamedTuple):
    """The pitch as player number `me` believes it to be."""

    parameters: Parameters
    me: int
    ball: Body
    players: Records[Footballer]


@kernel
def nearest(known: Snapshot, side: int, point: complex) -> int:
    """The player of `side` nearest to `point`."""
    best, least = -1, math.inf
    for index in range(len(known.players)):
        player = known.players[index]
        if player.side == side:
            distance = square(player.position - point)
            best, least = index if distance < least else best, min(least, distance)
    return best


@kernel
def can_kick(known: Snapshot, index: int) -> bool:
    return can_reach(known.parameters, known.players[index], known.ball.position)


@kernel
def free_velocity(known: Snapshot) -> complex:
    """The ball's velocity, or none while an opponent has it: its taps are not worth chasing."""
    if can_kick(known, known.me):
        return known.ball.velocity
    side = known.players[known.me].side
    for index in range(len(known.players)):
        if known.players[index].side != side and can_kick(known, index):
            return 0j
    return known.ball.velocity
