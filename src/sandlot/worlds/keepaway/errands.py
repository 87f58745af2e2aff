"""The full controls: when a player decides, and how it carries out what it has chosen."""

from sandlot.engines.rcss.commands import Command
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import inline, routine
from sandlot.jit.records import Floats, Integers, Record
from sandlot.maths.geometry import length, square
from sandlot.worlds.football.intercepting import SPRINT, intercept, run
from sandlot.worlds.football.kicking import kick_towards, put_ball
from sandlot.worlds.football.running import interception, turn_towards
from sandlot.worlds.football.snapshot import Snapshot, can_kick, free_velocity
from sandlot.worlds.keepaway import conduct, options
from sandlot.worlds.keepaway.conduct import Race
from sandlot.worlds.keepaway.options import Kind, Option
from sandlot.worlds.keepaway.scripted import GO_TO_BALL
from sandlot.worlds.keepaway.senses import rank_players_from

_KEEPERS_TICKS, _TAKERS_TICKS = 5, 3
_ARRIVED_WITHIN, _POUNCES_WITHIN = 0.8, 2.5


class Errand(Record):
    """A seat's."""

    is_scripted: bool
    """It plays with the paper's actions and skills, so that it is the same yardstick."""
    offers: int
    """How many candidates await its choice."""
    ticks_left: int
    kind: int
    other: int
    place: complex
    race: Race


@inline
def forget(errand: Errand) -> None:
    errand.is_scripted, errand.ticks_left, errand.place = False, 0, 0j
    errand.kind, errand.other, errand.race.winner = Kind.GET_OPEN.value, NOBODY, NOBODY


@routine
def review(known: Snapshot, keepers: int, off_ball: bool, errand: Errand) -> None:
    """Follow the race for the ball, and say how many candidates are now on offer."""
    holder = errand.race.winner
    conduct.race_to_ball(known, keepers, errand.race)
    errand.ticks_left -= 1
    is_due = errand.ticks_left <= 0 or errand.race.winner != holder
    if known.me >= keepers:
        errand.offers = options.count_for_a_taker(keepers) * is_due
    elif can_kick(known, known.me):
        errand.offers, errand.ticks_left = options.count_on_the_ball(keepers), 0
    else:
        errand.offers = options.MOST * (off_ball and is_due and errand.race.winner != known.me)


@inline
def rank_round_the_ball(known: Snapshot, keepers: int, errand: Errand, order: Integers) -> None:
    """K1 is the keeper who has the ball, or will next."""
    has_ball = known.me < keepers and can_kick(known, known.me)
    rank_players_from(known, keepers, known.me if has_ball else errand.race.winner, order)


@inline
def option(
    known: Snapshot, keepers: int, errand: Errand, order: Integers, crowding: Floats, number: int
) -> Option:
    if known.me >= keepers:
        return options.for_a_taker(known, errand.race.point, order, number)
    if can_kick(known, known.me):
        return options.on_the_ball(known, keepers, order, number)
    return options.off_the_ball(known, errand.race.point, crowding, number)


@routine
def carry_out(
    known: Snapshot, keepers: int, errand: Errand, action: int, order: Integers, crowding: Floats
) -> Command:
    if errand.offers:
        rank_round_the_ball(known, keepers, errand, order)
        chosen = option(known, keepers, errand, order, crowding, action)
        if chosen.kind <= Kind.PASS:
            errand.kind = Kind.GET_OPEN.value
            return _kick(known, chosen)
        errand.kind, errand.other, errand.place, _ = chosen
        errand.ticks_left = _KEEPERS_TICKS if known.me < keepers else _TAKERS_TICKS
    if known.me >= keepers:
        return _as_taker(known, keepers, errand, order)
    race = errand.race
    if race.winner == known.me:
        return intercept(known, race.point, race.cycles)
    if errand.kind == Kind.GET_OPEN:
        errand.place = options.off_the_ball(known, race.point, crowding, 0).place
    return _go_to(known, errand.place)


@inline
def _kick(known: Snapshot, chosen: Option) -> Command:
    if chosen.kind == Kind.HOLD:
        return conduct.keeper_with_ball(known, NOBODY)
    if chosen.kind == Kind.TOUCH:
        return put_ball(known, chosen.place)
    return kick_towards(known, chosen.velocity)


@inline
def _as_taker(known: Snapshot, keepers: int, errand: Errand, order: Integers) -> Command:
    """Whatever it has chosen, it goes for a ball that it can win."""
    race, me = errand.race, known.players[known.me]
    if conduct.taker_has_ball(known):
        return conduct.taker(known, GO_TO_BALL, keepers, order)
    meeting = interception(known, known.me, free_velocity(known), race.cycles + 2)
    if meeting.cycles <= race.cycles + 2 * (errand.kind <= Kind.CLOSE_IN):
        return intercept(known, meeting.point, meeting.cycles)
    is_near = length(race.point - me.position) < _POUNCES_WITHIN
    if errand.kind <= Kind.CHASE or (errand.kind == Kind.CLOSE_IN and is_near):
        errand.place = race.point
    else:
        errand.place = options.covering_place(known, race.point, errand.kind, errand.other)
    return _go_to(known, errand.place)


@routine
def _go_to(known: Snapshot, place: complex) -> Command:
    me = known.players[known.me]
    if square(place - me.position - me.velocity) < _ARRIVED_WITHIN**2:
        return turn_towards(me, known.ball.position)
    return run(known, place, _ARRIVED_WITHIN, SPRINT)
