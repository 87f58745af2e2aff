"""The state of a game on the server."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sandlot.core.geometry import unit, wrapped
from sandlot.core.jit import compiled, kernel
from sandlot.core.records import Record, Records
from sandlot.engines.rcss.parameters import Parameters

LEFT, RIGHT = 0, 1


class Mode(IntEnum):
    PLAY_ON = 0
    BEFORE_KICK_OFF = 1
    DROP_BALL = 2


class Body(Record):
    position: complex
    velocity: complex
    acceleration: complex
    proposal: complex
    """The sum of the places that this round of collisions has proposed."""
    proposals: int
    collided: bool


class Footballer(Body):
    side: int
    goalie: bool
    angle: float
    facing: complex = 1
    """`angle` as a unit vector."""
    turn: float
    """Degrees that the body will turn when it next moves."""
    stamina: float
    effort: float
    recovery: float
    capacity: float
    frozen: int
    """Cycles until it recovers from a tackle."""
    catch_ban: int


class Play(Record):
    """The clock, and what the referees remember."""

    cycle: int
    mode: int
    anchor: complex
    stuck_cycles: int
    taker_contacts: int


@compiled
class Pitch(NamedTuple):
    parameters: Parameters
    play: Play
    ball: Body
    players: Records[Footballer]


def new_pitch(parameters: Parameters, left: int, right: int) -> Pitch:
    players = Footballer.many(left + right, side=np.repeat([LEFT, RIGHT], [left, right]))
    for player in players:
        refresh(player, parameters)
    return Pitch(parameters, Play.one(), Body.one(), players)


@kernel
def put(body: Body, position: complex) -> None:
    """Place `body` at rest."""
    body.position, body.velocity, body.acceleration = position, 0j, 0j


@kernel
def face(player: Footballer, angle: float) -> None:
    player.angle = wrapped(angle)
    player.facing = unit(player.angle)


@kernel
def refresh(player: Footballer, parameters: Parameters) -> None:
    player.stamina, player.capacity = parameters.stamina_max, parameters.stamina_capacity
    player.effort = player.recovery = 1.0
