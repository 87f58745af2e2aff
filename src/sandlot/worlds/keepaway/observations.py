"""What a player senses with the full controls. It has one shape for any numbers and any size.

The hub is where a keeper has the ball, or will next. The square is turned and mirrored so that
the hub lies between its x axis and the diagonal.
"""

import math
from typing import Annotated, NamedTuple

from sandlot.core.spaces import Candidates, Entities, Feature, Vector, features_of
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import inline, kernel, routine
from sandlot.jit.fields import write
from sandlot.jit.records import Floats, Integers
from sandlot.maths.geometry import clamp, dot, length, scaled, square, with_length
from sandlot.worlds.football import sight
from sandlot.worlds.football.margins import SAFEST, margin_and_spoiler
from sandlot.worlds.football.running import HORIZON, interception
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.football.units import Pair, flag, metres, ticks
from sandlot.worlds.keepaway import errands, options
from sandlot.worlds.keepaway.errands import Errand
from sandlot.worlds.keepaway.options import Kind, Option
from sandlot.worlds.keepaway.senses import least_angle, least_distance

_CLOSE, _NEAR, _FAR, _WIDEST = 3.0, 12.0, 30.0, 40.0
_MARGIN, _LONGEST, _OLD = 6.0, 20, 3
_KEEPERS_SHOWN, _TAKERS_SHOWN = 1 + options.RECEIVERS, 4
_FIRM = 1.35


def _pair(name: str, unit: str, most: float) -> tuple[Feature, ...]:
    return tuple(Feature(f"{name} {axis}", unit, -most, most, most / 4.0) for axis in "xy")


def _angle(name: str) -> Feature:
    return Feature(name, "degrees", 0, 90, 10.0)


class Situation(NamedTuple):
    has_ball: Annotated[bool, flag("on the ball")]
    size: Annotated[float, metres("the square's side", 10.0, _WIDEST)]
    is_quantised: Annotated[bool, flag("quantised sight")]
    is_limited: Annotated[bool, flag("limited sight")]
    ball_age: Annotated[float, ticks("since the ball was seen", 0, _OLD)]
    hub: Annotated[Pair, *_pair("hub", "half sides", 1.0)]
    cycles: Annotated[float, ticks("until a keeper has the ball", 0, _LONGEST)]
    ball_velocity: Annotated[Pair, *_pair("ball's velocity", "m a tick", 3.0)]
    own_place: Annotated[Pair, *_pair("self, from the hub,", "m", _FAR)]
    facing: Annotated[Pair, *_pair("facing", "cosine", 1.0)]
    pressure: Annotated[float, metres("hub beyond a taker's dash", -1.0, _CLOSE)]
    rank: Annotated[float, Feature("team-mates nearer the hub", "count", 0, 4, 1.0)]


class Other(NamedTuple):
    place: Annotated[Pair, *_pair("from the hub,", "m", _FAR)]
    distance: Annotated[float, metres("distance from the hub", 0, _FAR)]
    closing: Annotated[float, Feature("speed towards the hub", "m a tick", -0.5, 0.5, 0.2)]


class Whereabouts(NamedTuple):
    """Of a candidate's place. For a pass, that is where the receiver would meet it."""

    place: Annotated[Pair, *_pair("place", "half sides", 1.0)]
    from_self: Annotated[float, metres("distance", 0, _FAR)]
    from_hub: Annotated[float, metres("distance from the hub", 0, _FAR)]
    from_errand: Annotated[float, metres("distance from its last choice", 0, _NEAR)]
    from_other: Annotated[float, metres("distance from the keeper concerned", 0, _NEAR)]
    facing: Annotated[float, Feature("facing it", "cosine", -1, 1, 0.7)]
    edge: Annotated[float, metres("room to the edge", -1.0, _CLOSE)]


class Prospect(NamedTuple):
    speed: Annotated[float, Feature("speed of the pass", "m a tick", 0, 3, 0.5)]
    cycles: Annotated[float, ticks("time of the pass", 0, _LONGEST)]
    margin: Annotated[float, ticks("margin of a pass there", -_MARGIN, _MARGIN)]
    close_margin: Annotated[float, ticks("margin, where it is close", -1, 2)]
    lane: Annotated[float, _angle("angle at the hub to the nearest taker")]
    spread: Annotated[float, _angle("angle at the hub to the nearest other keeper")]
    beyond_a_dash: Annotated[float, metres("beyond a taker's dash", -1.0, _CLOSE)]
    space: Annotated[float, metres("nearest taker to it", 0, _FAR)]
    support: Annotated[float, metres("nearest other keeper to it", 0, _FAR)]


_KINDS = tuple(flag(it.name.lower().replace("_", " ")) for it in Kind)
SITUATION = Vector("situation", features_of(Situation))
KEEPERS = Entities("keepers", _KEEPERS_SHOWN, features_of(Other))
TAKERS = Entities("takers", _TAKERS_SHOWN, features_of(Other))
CHOICES = Candidates(
    "choice", options.MOST, (*_KINDS, *features_of(Whereabouts), *features_of(Prospect))
)
_FIRST_KEEPER, _FIRST_TAKER = SITUATION.width, SITUATION.width + KEEPERS.width
_FIRST_CHOICE = _FIRST_TAKER + TAKERS.width
_OTHER_WIDTH, _CHOICE_WIDTH, _KIND_COUNT = KEEPERS.table_shape[1], CHOICES.table_shape[1], len(Kind)


@routine
def sense(
    known: Snapshot,
    sight_kind: int,
    keepers: int,
    errand: Errand,
    order: Integers,
    crowding: Floats,
    features: Floats,
) -> None:
    hub = errand.race.point
    errands.rank_round_the_ball(known, keepers, errand, order)
    features[:] = 0.0
    write(_situation(known, sight_kind, keepers, errand, order), features)
    _write_players(known, hub, order[: min(keepers, _KEEPERS_SHOWN)], features[_FIRST_KEEPER:])
    _write_players(known, hub, order[keepers : keepers + _TAKERS_SHOWN], features[_FIRST_TAKER:])
    for number in range(errand.offers):
        option = errands.option(known, keepers, errand, order, crowding, number)
        own = features[_FIRST_CHOICE + number * _CHOICE_WIDTH :]
        own[option.kind] = 1.0
        write(_described(known, keepers, errand, order, option), own[_KIND_COUNT:])


@inline
def _situation(
    known: Snapshot, sight_kind: int, keepers: int, errand: Errand, order: Integers
) -> Situation:
    me, hub, rank = known.players[known.me], errand.race.point, 0
    for other in known.players:
        rank += other.side == me.side and square(other.position - hub) < square(me.position - hub)
    return Situation(
        has_ball=known.me < keepers and can_kick(known, known.me),
        size=clamp(known.parameters.keepaway_length, 10.0, _WIDEST),
        is_quantised=sight_kind == sight.Kind.QUANTISED,
        is_limited=sight_kind == sight.Kind.LIMITED,
        ball_age=min(known.ball.age, _OLD) * (sight_kind != sight.Kind.EXACT),
        hub=_in_the_square(known, hub, hub),
        cycles=min(errand.race.cycles, _LONGEST),
        ball_velocity=_turned(hub, known.ball.velocity, 3.0),
        own_place=_turned(hub, me.position - hub, _FAR),
        facing=_turned(hub, me.facing, 1.0),
        pressure=_beyond_a_dash(known, hub, order[keepers:]),
        rank=min(rank, 4),
    )


@kernel
def _write_players(known: Snapshot, hub: complex, players: Integers, features: Floats) -> None:
    for row in range(len(players)):
        player = known.players[players[row]]
        gap = player.position - hub
        closing = clamp(-dot(with_length(gap, 1.0), player.velocity), -0.5, 0.5)
        seen = Other(_turned(hub, gap, _FAR), min(length(gap), _FAR), closing)
        write((1.0, seen), features[row * _OTHER_WIDTH :])


@inline
def _described(
    known: Snapshot, keepers: int, errand: Errand, order: Integers, option: Option
) -> tuple[Whereabouts, Prospect]:
    """A taker judges a place by what the other takers leave open."""
    me, hub, place, cycles = known.players[known.me], errand.race.point, option.place, 0
    takers = order[keepers + (known.me >= keepers) :]
    if option.kind == Kind.PASS:
        cycles, place = interception(known, option.other, option.velocity, HORIZON)
    other = place if option.other == NOBODY else known.players[option.other].position
    goal = other if option.kind > Kind.CHASE else place
    margin = _margin(known, keepers, hub, goal, length(option.velocity)) * (
        option.kind >= Kind.PASS
    )
    spread, support = _among_keepers(known, hub, place, order[1:keepers], option.other)
    whereabouts = Whereabouts(
        place=_in_the_square(known, hub, place),
        from_self=min(length(place - me.position), _FAR),
        from_hub=min(length(place - hub), _FAR),
        from_errand=min(length(place - errand.place), _NEAR) * (option.kind > Kind.PASS),
        from_other=min(length(place - other), _NEAR),
        facing=clamp(dot(me.facing, with_length(place - me.position, 1.0)), -1.0, 1.0),
        edge=clamp(options.room_to_the_edge(known, place), -1.0, _CLOSE),
    )
    return whereabouts, Prospect(
        speed=min(length(option.velocity), 3.0),
        cycles=min(cycles, _LONGEST),
        margin=clamp(margin, -_MARGIN, _MARGIN),
        close_margin=clamp(margin, -1.0, 2.0),
        lane=min(least_angle(known, hub, goal, takers), 90.0) if len(takers) else 90.0,
        spread=spread,
        beyond_a_dash=_beyond_a_dash(known, place, takers),
        space=min(least_distance(known, place, takers), _FAR),
        support=support,
    )


@routine
def _margin(known: Snapshot, keepers: int, start: complex, end: complex, speed: float) -> float:
    """With no `speed`, that of a firm pass."""
    loss, distance = 1.0 - known.parameters.ball_decay, clamp(length(end - start), 0.5, _FAR)
    speed = speed or min(_FIRM + loss * distance, known.parameters.ball_speed_max)
    aim, distance = with_length(end - start, 1.0), min(distance, speed / loss)
    takers = known.players[keepers:]
    return margin_and_spoiler(known, takers, start, aim, speed, distance, -SAFEST, 0)[0]


@kernel
def _among_keepers(
    known: Snapshot, hub: complex, place: complex, keepers: Integers, concerned: int
) -> Pair:
    """The least angle and the least distance to any but the viewer and the one `concerned`."""
    angle, distance = 90.0, _FAR
    for number in range(len(keepers)):
        if keepers[number] != known.me and keepers[number] != concerned:
            one = keepers[number : number + 1]
            angle = min(angle, least_angle(known, hub, place, one))
            distance = min(distance, least_distance(known, place, one))
    return angle, distance


@kernel
def _beyond_a_dash(known: Snapshot, place: complex, takers: Integers) -> float:
    least = _CLOSE
    for taker in takers:
        least = min(least, options.beyond_a_dash(known, known.players[taker], place))
    return max(least, -1.0)


@kernel
def _in_the_square(known: Snapshot, hub: complex, place: complex) -> Pair:
    return _turned(hub, scaled(place, 2.0 / known.parameters.keepaway_length), 1.0)


@kernel
def _turned(hub: complex, vector: complex, most: float) -> Pair:
    x = clamp(vector.real * math.copysign(1.0, hub.real), -most, most)
    y = clamp(vector.imag * math.copysign(1.0, hub.imag), -most, most)
    return (x, y) if abs(hub.real) >= abs(hub.imag) else (y, x)
