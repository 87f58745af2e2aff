"""The state of a game on the server."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sandlot.engines.rcss.parameters import Parameters, contact
from sandlot.engines.rcss.player_types import PlayerType, make_default
from sandlot.jit.decorators import compiled, kernel
from sandlot.jit.records import Record, Records
from sandlot.maths.geometry import square, unit, wrapped

LEFT, RIGHT = 0, 1
NOBODY = -1
OFF_THE_PITCH = -200j
"""Too far for any rule or skill to take notice."""


class Mode(IntEnum):
    """In order: open play, the restarts, the pauses, and the times with no game."""

    PLAY_ON = 0
    DROP_BALL = 1
    KICK_OFF = 2
    KICK_IN = 3
    CORNER_KICK = 4
    FREE_KICK = 5
    INDIRECT_FREE_KICK = 6
    GOAL_KICK = 7
    GOAL = 8
    OFFSIDE = 9
    FREE_KICK_FAULT = 10
    CATCH_FAULT = 11
    FOUL_CHARGE = 12
    BACK_PASS = 13
    BEFORE_KICK_OFF = 14
    TIME_OVER = 15


class Touch(IntEnum):
    NONE = 0
    KICKED = 1
    MISSED = 2
    CAUGHT = 3
    BUMPED = 4
    PUNCHED = 5
    """A catch that failed at full stretch."""
    TACKLED = 6
    FOULED = 7
    """A tackle that was meant as a foul."""


class Body(Record):
    position: complex
    velocity: complex
    acceleration: complex
    proposal: complex
    """The sum of the places that this round of collisions has proposed."""
    proposals: int
    collided: bool
    age: int
    """In a player's beliefs, the cycles since it was seen."""
    doubts: int
    """Likewise, how often it has since been missing from where it should be."""


class Footballer(Body):
    side: int
    goalie: bool
    type: PlayerType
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
    """Cycles until it recovers from a tackle, or from being fouled."""
    tackling: int
    kicking: int
    dashing: int
    """Like the two before, the cycles for which others can still tell."""
    cards: int
    """Yellow ones. The second sends it off."""
    catch_ban: int
    touch: int
    """What it has done to the ball since the referee last looked."""
    push: float
    """The acceleration of its last kick."""
    dashed: bool
    """Since it took a restart."""
    offside: bool
    offside_spot: complex


class Play(Record):
    """The clock, and what the referees remember."""

    cycle: int
    halves: int
    """How many have ended."""
    goals_left: int
    goals_right: int
    mode: int
    side: int
    steps: int
    """Since the mode began."""
    holder: int = NOBODY
    """The goalkeeper who has caught the ball."""
    holder_moves: int
    taker: int = NOBODY
    """Of the last restart, until another touches the ball."""
    indirect: bool
    last_toucher: int = NOBODY
    strongest_push: float
    touched_in: int = -1
    contested_in: int = -1
    """The last in which both sides touched the ball."""
    last_kicker: int = NOBODY
    earlier_kicker: int = NOBODY
    """With `last_kicker`, whose pass a goalkeeper would be catching."""
    last_ball: complex
    offside_spot: complex
    drop_balls: int
    restarts: int
    timed_out: int
    """Restarts that were never taken."""
    anchor: complex
    stuck_cycles: int
    taker_contacts: int
    passer: int = NOBODY
    receiver: int = NOBODY
    """Not the referee's: the one for whom `passer` has said that its kick is meant."""


@compiled
class Pitch(NamedTuple):
    parameters: Parameters
    play: Play
    ball: Body
    players: Records[Footballer]


def new_pitch(parameters: Parameters, left: int, right: int) -> Pitch:
    players = Footballer.many(left + right, side=np.repeat([LEFT, RIGHT], [left, right]))
    for player in players:
        make_default(player.type, parameters)
        refresh(player, parameters)
    return Pitch(parameters, Play.one(), Body.one(), players)


@kernel
def is_restart(mode: int) -> bool:
    return Mode.KICK_OFF <= mode <= Mode.GOAL_KICK


@kernel
def is_pause(mode: int) -> bool:
    return Mode.GOAL <= mode <= Mode.BACK_PASS


@kernel
def is_dead(mode: int) -> bool:
    """Kicks do nothing, and the clock stands."""
    return mode >= Mode.GOAL


def mode_name(play: Play) -> str:
    """As `fullstate` gives it."""
    name = "goalie_catch_ball" if play.holder != NOBODY else Mode(play.mode).name.lower()
    return f"{name}_{'lr'[play.side]}" if is_restart(play.mode) or is_pause(play.mode) else name


MODES = {
    f"{mode.name.lower()}{suffix}": (mode, side)
    for mode in Mode
    for side, suffix in (
        enumerate(("_l", "_r")) if Mode.KICK_OFF <= mode <= Mode.BACK_PASS else [(LEFT, "")]
    )
}
"""By the server's name for it: a mode and its side."""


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
    player.effort, player.recovery = player.type.effort_max, 1.0


@kernel
def substitute(player: Footballer, kind: PlayerType, parameters: Parameters) -> None:
    player.type, player.cards = kind, 0
    refresh(player, parameters)


@kernel
def is_sent_off(player: Footballer) -> bool:
    return player.cards > 1


@kernel
def reach(parameters: Parameters, player: Footballer) -> float:
    """The greatest distance between centres at which it can kick the ball."""
    return contact(parameters) + player.type.kickable_margin


@kernel
def can_reach(parameters: Parameters, player: Footballer, ball: complex) -> bool:
    return square(ball - player.position) < reach(parameters, player) ** 2
