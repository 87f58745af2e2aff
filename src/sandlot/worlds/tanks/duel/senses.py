"""The features of the full controls: how the battle stands, and each candidate."""

import math
from typing import Annotated, NamedTuple

from sandlot.core.spaces import Candidates, Feature, Vector, features_of
from sandlot.engines.robocode.arena import NOBODY, TOP_SPEED, Robot
from sandlot.jit.decorators import kernel, natural, routine
from sandlot.jit.fields import write
from sandlot.jit.records import Floats
from sandlot.maths.geometry import clamp, length
from sandlot.worlds.tanks.duel.aims import best_aim
from sandlot.worlds.tanks.duel.duellist import AIMS, PATHS, POWERS, Duellist
from sandlot.worlds.tanks.duel.forecasts import mass
from sandlot.worlds.tanks.duel.paths import cheapest_path
from sandlot.worlds.tanks.duel.powers import best_power
from sandlot.worlds.tanks.duel.tracks import slot
from sandlot.worlds.tanks.duel.views import DODGE_NAMES, GUN_NAMES, VIEWS, Basis
from sandlot.worlds.tanks.duel.volleys import Volley, next_real
from sandlot.worlds.tanks.duel.waves import Attributes, half_width, radius, stake

_USUAL_SHOT = 270.0
"""Its escape angle times its distance."""
_SITUATION = len(Attributes._fields) - 2


def _share(name: str, high: float = 1.0) -> Feature:
    return Feature(name, "share", 0, high, high / 4.0)


def _harm(name: str, high: float = 1.0) -> Feature:
    return Feature(name, "hits of power 2", 0, high, high / 4.0)


class Standing(NamedTuple):
    distance: Annotated[float, Feature("distance", "px", 0, 1000, 100.0)]
    energy: Annotated[float, Feature("own energy", "energy", 0, 200, 25.0)]
    enemy_energy: Annotated[float, Feature("enemy's energy", "energy", 0, 200, 25.0)]
    speed: Annotated[float, Feature("own speed", "px a turn", 0, TOP_SPEED, 4.0)]
    power: Annotated[float, Feature("own power", "power", 0, 3, 1.0)]
    enemy_power: Annotated[float, Feature("enemy's power", "power", 0, 3, 1.0)]
    first: Annotated[float, Feature("until the first wave", "turns", 0, 60, 10.0)]
    second: Annotated[float, Feature("until the second wave", "turns", 0, 60, 10.0)]


class Rates(NamedTuple):
    hits: Annotated[float, _share("hit rate at a usual range", 0.5)]
    recent_hits: Annotated[float, _share("recent hit rate at a usual range", 0.5)]
    shots: Annotated[float, Feature("shots", "logarithm", 0, 9, 1.0)]
    seen: Annotated[float, Feature("bullets seen", "logarithm", 0, 9, 1.0)]


class PathFeatures(NamedTuple):
    regret: Annotated[float, _harm("cost above the script's choice", 0.5)]
    exposure: Annotated[float, _harm("exposure at its end")]
    distance: Annotated[float, Feature("distance at its end", "px", 0, 1000, 100.0)]
    room: Annotated[float, _share("room at its end")]
    effort: Annotated[float, _share("time spent driving")]
    reverses: Annotated[float, _share("reverses")]
    factor: Annotated[float, Feature("first wave: factor", "guess factor", -1.5, 1.5, 0.2)]
    width: Annotated[float, Feature("first wave: width", "guess factor", 0, 1, 0.2)]
    later: Annotated[float, Feature("second wave: factor", "guess factor", -1.5, 1.5, 0.2)]


class AimFeatures(NamedTuple):
    regret: Annotated[float, _harm("worth below the script's choice", 0.5)]
    shield: Annotated[float, _harm("harm averted by its shadows", 0.1)]
    factor: Annotated[float, Feature("factor", "guess factor", -1.5, 1.5, 0.2)]
    place: Annotated[float, _share("place in the enemy's reach")]
    run_on: Annotated[float, _share("nearness to a run on")]
    run_back: Annotated[float, _share("nearness to a run back")]
    halt: Annotated[float, _share("nearness to a halt")]


class PowerFeatures(NamedTuple):
    regret: Annotated[float, Feature("worth below the script's choice", "root of points", 0, 3, 1)]
    is_best: Annotated[float, _share("is the script's choice")]
    power: Annotated[float, Feature("power", "power", 0, 3, 1.0)]
    chance: Annotated[float, _share("chance of winning the round")]


def _opinions(whose: str, views: tuple[str, ...]) -> tuple[Feature, ...]:
    return (
        *(it._replace(name=f"{whose}: {it.name}") for it in features_of(Rates)),
        *(_share(f"{whose}: root of the trust in {view}") for view in views),
        *(Feature(f"{whose}: merit of {view}", "ratio", 0, 1.5, 0.25) for view in views),
    )


def _masses(what: str, views: tuple[str, ...]) -> tuple[Feature, ...]:
    return tuple(_share(f"{what} by {view}") for view in (*views, "all views"))


BATTLE = Vector(
    "battle",
    (
        *features_of(Standing),
        *_opinions("own fire", GUN_NAMES),
        *_opinions("enemy's fire", DODGE_NAMES),
        *(_share(f"when aiming: {name}") for name in Attributes._fields[:_SITUATION]),
    ),
)
HEADS = (
    Candidates(
        "path",
        PATHS,
        (
            *features_of(PathFeatures),
            *_masses("first wave: harm", DODGE_NAMES),
            *_masses("second wave: harm", DODGE_NAMES),
        ),
    ),
    Candidates("aim", AIMS, (*features_of(AimFeatures), *_masses("chance", GUN_NAMES))),
    Candidates("power", len(POWERS), features_of(PowerFeatures)),
)
_OWN_FIRE, _RATES = len(Standing._fields), len(Rates._fields)
_ENEMY_FIRE, _AIMING = _OWN_FIRE + _RATES + 2 * VIEWS, BATTLE.width - _SITUATION
_PATH, _AIM, _POWER = (len(it.features) for it in HEADS)
_PATH_MASSES, _AIM_MASSES = len(PathFeatures._fields), len(AimFeatures._fields)
_PATHS = BATTLE.width
_AIMS = _PATHS + PATHS * _PATH
_POWERS = _AIMS + AIMS * _AIM


@routine
def sense(it: Duellist, me: Robot, features: Floats) -> None:
    """Into zeros, which a head keeps if it has nothing to choose in this turn."""
    enemy = it.enemy.poses[slot(it.turn)]
    standing = Standing(
        distance=min(length(enemy.place - me.position), 1000.0),
        energy=min(me.energy, 200.0),
        enemy_energy=min(enemy.energy, 200.0),
        speed=abs(me.velocity),
        power=it.power,
        enemy_power=it.enemy_power,
        first=_turns_until(it, it.first, me.position),
        second=_turns_until(it, it.second, me.position),
    )
    write(standing, features)
    _sense_fire(it.outgoing, features[_OWN_FIRE:])
    _sense_fire(it.incoming, features[_ENEMY_FIRE:])
    _sense_paths(it, features[_PATHS:])
    if it.chooses_aim:
        for index in range(_SITUATION):
            features[_AIMING + index] = it.outgoing.waves[next_real(it.outgoing)].attributes[index]
        _sense_aims(it, features[_AIMS:])
    if it.chooses_power:
        _sense_powers(it, features[_POWERS:])


@kernel
def _turns_until(it: Duellist, index: int, place: complex) -> float:
    if index == NOBODY:
        return 60.0
    wave = it.incoming.waves[index]
    return clamp((length(place - wave.source) - radius(wave, it.turn)) / wave.speed, 0.0, 60.0)


@kernel
def _sense_fire(volley: Volley, features: Floats) -> None:
    rates = Rates(
        hits=min(volley.hits / (volley.ease * _USUAL_SHOT), 0.5),
        recent_hits=min(volley.recent_hits / (volley.recent_ease * _USUAL_SHOT), 0.5),
        shots=min(math.log(1.0 + volley.fired), 9.0),
        seen=min(math.log(1.0 + volley.memories[Basis.BULLETS.value].count), 9.0),
    )
    write(rates, features)
    for view in range(VIEWS):
        features[_RATES + view] = math.sqrt(volley.trust[view])
        features[_RATES + VIEWS + view] = min(volley.merit[view], 1.5)


@kernel
def _sense_paths(it: Duellist, features: Floats) -> None:
    least = it.paths[cheapest_path(it)].cost
    for number in range(PATHS):
        path, row = it.paths[number], features[natural(number * _PATH) :]
        meets = it.first != NOBODY and path.low < path.high
        own = PathFeatures(
            regret=clamp(path.cost - least, 0.0, 0.5),
            exposure=min(path.exposure, 1.0),
            distance=min(path.distance, 1000.0),
            room=clamp(path.room, 0.0, 1.0),
            effort=path.effort,
            reverses=path.way != it.taken.way,
            factor=clamp((path.low + path.high) / 2.0, -1.5, 1.5) if meets else 0.0,
            width=min(path.high - path.low, 1.0) if meets else 0.0,
            later=clamp((path.later_low + path.later_high) / 2.0, -1.5, 1.5),
        )
        write(own, row)
        _sense_harm(it.incoming, it.first, path.low, path.high, row[_PATH_MASSES:])
        later = row[_PATH_MASSES + VIEWS + 1 :]
        _sense_harm(it.incoming, it.second, path.later_low, path.later_high, later)


@kernel
def _sense_harm(volley: Volley, index: int, low: float, high: float, features: Floats) -> None:
    if index != NOBODY:
        forecast, weight = volley.forecasts[index], stake(volley.waves[index].power)
        for view in range(VIEWS + 1):
            features[view] = min(weight * mass(forecast, view, low, high), 1.0)


@kernel
def _sense_aims(it: Duellist, features: Floats) -> None:
    index, most = next_real(it.outgoing), it.aims[best_aim(it)].worth
    wave, forecast = it.outgoing.waves[index], it.outgoing.forecasts[index]
    half = half_width(wave, wave.distance)
    for number in range(AIMS):
        aim, row = it.aims[number], features[natural(number * _AIM) :]
        own = AimFeatures(
            regret=clamp(most - aim.worth, 0.0, 0.5),
            shield=min(aim.shield, 0.1),
            factor=aim.factor,
            place=number / (AIMS - 1.0),
            run_on=_nearness(aim.factor - it.run_on, half),
            run_back=_nearness(aim.factor - it.run_back, half),
            halt=_nearness(aim.factor - it.halt, half),
        )
        write(own, row)
        for view in range(VIEWS + 1):
            row[_AIM_MASSES + view] = min(
                mass(forecast, view, aim.factor - half, aim.factor + half), 1.0
            )


@kernel
def _nearness(gap: float, half: float) -> float:
    return half * half / (half * half + gap * gap)


@kernel
def _sense_powers(it: Duellist, features: Floats) -> None:
    best = best_power(it)
    for number in range(len(POWERS)):
        option = it.powers[number]
        regret = math.sqrt(clamp(it.powers[best].worth - option.worth, 0.0, 9.0))
        own = PowerFeatures(regret, number == best, option.power, option.chance)
        write(own, features[natural(number * _POWER) :])
