"""How a player reads the game: who will be first to the ball, and where."""

import math
from typing import NamedTuple

from sandlot.engines.rcss.areas import in_penalty_area
from sandlot.engines.rcss.offside import offside_line
from sandlot.engines.rcss.pitch import LEFT, NOBODY, RIGHT, Play, reach
from sandlot.jit.decorators import compiled, inline, kernel
from sandlot.maths.geometry import length, square
from sandlot.worlds.football.running import interception
from sandlot.worlds.football.snapshot import Snapshot, can_kick, nearest
from sandlot.worlds.soccer.teams import seats_of

_HORIZON = 50
_CALLED = 3
"""A named receiver leaves the ball only to one who is so many cycles sooner."""


@compiled
class Race(NamedTuple):
    """One side's."""

    first: int
    second: int
    """Who can best stand in the way of an opponent who wins the ball."""
    cycles: int
    point: complex
    offside: float
    """How far up the pitch its players may be."""


@compiled
class Reading(NamedTuple):
    ours: Race
    theirs: Race

    def possession(self) -> bool:
        return self.ours.cycles <= self.theirs.cycles

    def focus(self) -> complex:
        return self.ours.point if self.possession() else self.theirs.point


@inline
def read_game(known: Snapshot, play: Play) -> Reading:
    """As the left side reads it. No race has its `second` yet."""
    return Reading(_race(known, play, LEFT), _race(known, play, RIGHT))


@inline
def is_beaten(ours: Race, theirs: Race) -> bool:
    return theirs.cycles + 1 < ours.cycles or theirs.cycles == 0


@inline
def for_side(reading: Reading, side: int) -> Reading:
    return reading if side == LEFT else Reading(reading.theirs, reading.ours)


@kernel
def _race(known: Snapshot, play: Play, side: int) -> Race:
    players, ball = known.players, known.ball.position
    rival = nearest(known, 1 - side, ball)
    velocity = 0j if can_kick(known, rival) else known.ball.velocity
    first, cycles, point = NOBODY, _HORIZON + 2, ball
    favourite, closing = nearest(known, side, ball + 4.0 * velocity), length(velocity) + 1.1
    seats, lead = seats_of(known, side), 0
    is_called = play.last_kicker == play.passer and seats.start <= play.receiver < seats.stop
    favourite = play.receiver if is_called else favourite
    for turn in range(seats.start - 1, seats.stop):
        index = favourite if turn < seats.start else turn
        player = players[index]
        if turn == favourite or index == play.taker or player.frozen > 2:
            continue
        if (
            square(player.position - ball)
            < (cycles * closing + reach(known.parameters, player)) ** 2
        ):
            meeting = interception(known, index, velocity, cycles - 2 - lead)
            allowed = not player.goalie or in_penalty_area(side, meeting.point, -1.0)
            if allowed and (
                meeting.cycles < cycles - 1 - lead or (first == NOBODY and not player.goalie)
            ):
                first, cycles, point = index, meeting.cycles + (meeting.cycles > 0), meeting.point
                lead = (_CALLED - 1) * (is_called and index == favourite and cycles <= _HORIZON)
    if first == NOBODY or cycles > _HORIZON:
        first = _nearest_outfielder(known, side, point, play.taker)
    return Race(first, NOBODY, cycles, point, offside_line(players, ball, side))


@kernel
def _nearest_outfielder(known: Snapshot, side: int, point: complex, but: int) -> int:
    best, least = NOBODY, math.inf
    for index in seats_of(known, side):
        player = known.players[index]
        distance = square(player.position - point)
        if distance < least and index != but and not player.goalie:
            best, least = index, distance
    return best
