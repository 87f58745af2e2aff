"""Turns what a player knows, and what its seat has chosen, into this cycle's command."""

from sandlot.engines.rcss.commands import Command
from sandlot.engines.rcss.pitch import LEFT, NOBODY, RIGHT
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.records import Floats, Integers, Record
from sandlot.maths.geometry import square
from sandlot.worlds.football.kicking import hold_ball, pass_ball
from sandlot.worlds.football.running import (
    HORIZON,
    Interception,
    go_to_ball,
    interception,
    turn_towards,
)
from sandlot.worlds.football.snapshot import Snapshot, can_kick, free_velocity, nearest
from sandlot.worlds.keepaway.positioning import block_pass, get_open
from sandlot.worlds.keepaway.scripted import GO_TO_BALL
from sandlot.worlds.keepaway.senses import rank_players

_KEEPER_MARGIN = 0.7
_TAKER_MARGIN = 0.3


class Race(Record):
    """Which keeper can be at the ball first."""

    winner: int
    cycles: int
    point: complex
    velocity: complex


@kernel
def race_to_ball(known: Snapshot, keepers: int, race: Race) -> None:
    velocity = free_velocity(known)
    favourite = winner = nearest(known, LEFT, known.ball.position)
    best = interception(known, winner, velocity, HORIZON)
    for keeper in range(keepers):
        if keeper != favourite:
            meeting = interception(known, keeper, velocity, best.cycles - 1)
            if meeting.cycles < best.cycles:
                winner, best = keeper, meeting
    race.winner, race.velocity, (race.cycles, race.point) = winner, velocity, best


@inline
def keeper_with_ball(known: Snapshot, receiver: int) -> Command:
    if receiver == NOBODY:
        return hold_ball(known, _KEEPER_MARGIN)
    return pass_ball(known, known.players[receiver].position)


@inline
def keeper_without_ball(known: Snapshot, race: Race, crowding: Floats) -> Command:
    if race.winner == known.me:
        return go_to_ball(known, race.velocity, Interception(race.cycles, race.point))
    return get_open(known, race.point, crowding)


@inline
def taker_has_ball(known: Snapshot) -> bool:
    return can_kick(known, known.me) and nearest(known, RIGHT, known.ball.position) == known.me


@inline
def taker(known: Snapshot, action: int, keepers: int, order: Integers) -> Command:
    if taker_has_ball(known):
        return hold_ball(known, _TAKER_MARGIN)
    if action != GO_TO_BALL:
        rank_players(known, keepers, order)
        return block_pass(known, order[action])
    if _partner_has_ball(known):
        return turn_towards(known.players[known.me], known.ball.position)
    velocity = free_velocity(known)
    return go_to_ball(known, velocity, interception(known, known.me, velocity, HORIZON))


@inline
def _partner_has_ball(known: Snapshot) -> bool:
    ball = known.ball.position
    partner = nearest(known, RIGHT, ball)
    if not can_kick(known, partner):
        return False
    keeper = known.players[nearest(known, LEFT, ball)]
    return square(known.players[partner].position - ball) < square(keeper.position - ball)
