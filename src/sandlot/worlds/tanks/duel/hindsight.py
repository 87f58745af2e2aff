"""What each candidate of a decision turned out to be worth, in hits of power 2.

The enemy's bullets are in the air before a path is chosen, and it cannot see one's own. So what
did happen shows what would have happened after any other choice. This is for training alone.
"""

from sandlot.engines.robocode.arena import NOBODY, Arena
from sandlot.jit.decorators import inline, kernel, natural
from sandlot.jit.records import Floats
from sandlot.worlds.tanks.duel.duellist import AIMS, PATHS, POWERS, Duellist
from sandlot.worlds.tanks.duel.forecasts import BLEND, mass, position
from sandlot.worlds.tanks.duel.volleys import wave_at
from sandlot.worlds.tanks.duel.waves import NOWHERE, factor_along, stake

LONGEST_WAIT = 100
"""Turns. On the usual field, no wave flies for longer."""
_PATH_PERIOD, _POWER_PERIOD = 11, 4
"""In turns and in shots. Decisions that follow one another are nearly alike."""
_POINTS_A_HIT = 10.0
_PATH_BELIEF, _AIM_BELIEF = 0.5, 0.75
"""The weight of what happened, beside the forecast: the partners are not the real robots."""


@inline
def review(it: Duellist, arena: Arena, seat: int, values: Floats) -> int:
    """Returns how many turns ago the decision was, or `NOBODY`."""
    landed = it.outgoing.landed
    if landed != NOBODY and not it.is_alone:
        _review_aims(it, landed, values[PATHS:])
        return it.turn - it.outgoing.waves[landed].turn + 1
    rates_powers = it.chooses_power and it.outgoing.fired % _POWER_PERIOD == 0
    if it.turn % _PATH_PERIOD and not rates_powers:
        return NOBODY
    if it.chooses_power:
        for number in range(len(POWERS)):
            values[PATHS + AIMS + number] = it.powers[number].worth / _POINTS_A_HIT
    first = second = NOWHERE
    for bullet in arena.bullets[: natural(arena.round.bullets)]:
        index = wave_at(it.incoming, bullet.position, bullet.power, it.turn)
        if bullet.owner != seat and index != NOBODY:
            factor = factor_along(it.incoming.waves[index], bullet.velocity)
            first = factor if index == it.first else first
            second = factor if index == it.second else second
    for number in range(PATHS):
        path = it.paths[number]
        later = _surprise(it, it.second, second, path.later_low, path.later_high)
        surprise = _surprise(it, it.first, first, path.low, path.high)
        values[number] = -path.cost - _PATH_BELIEF * (surprise + it.tactics.foresight * later)
    return 0


@kernel
def _surprise(it: Duellist, index: int, bullet: float, low: float, high: float) -> float:
    """The harm that a wave does over a span, less that which was forecast."""
    if index == NOBODY:
        return 0.0
    forecast = it.incoming.forecasts[index]
    hit = forecast.exposed[int(position(bullet))] if low <= bullet <= high else 0.0
    return stake(it.incoming.waves[index].power) * (hit - mass(forecast, BLEND, low, high))


@kernel
def _review_aims(it: Duellist, index: int, values: Floats) -> None:
    wave = it.outgoing.waves[index]
    for number in range(AIMS):
        aim = it.offered[index * AIMS + number]
        surprise = (wave.low <= aim.factor <= wave.high) - aim.chance
        values[number] = aim.worth + _AIM_BELIEF * stake(wave.power) * surprise
