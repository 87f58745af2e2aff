"""Where one's own bullet crosses an enemy's wave, it would destroy any bullet there."""

import math

from sandlot.jit.decorators import kernel, routine
from sandlot.maths.geometry import cross, dot, length, scaled, square
from sandlot.worlds.tanks.duel.forecasts import BINS, Forecast, accumulate, position
from sandlot.worlds.tanks.duel.volleys import REAL_WAVES, Volley
from sandlot.worlds.tanks.duel.waves import Wave, factor_along, radius

_NONE = (0.0, 0.0, 0.0, 0.0)


@kernel
def shadow(wave: Wave, own: Wave, velocity: complex) -> tuple[float, float, float, float]:
    """Two spans of factors, one within the other. Each stops half of the bullets in it.

    Robocode moves bullets one by one in a random order, so the rim is safe only half of the time.
    """
    start = max(wave.turn, own.turn)
    gap = own.source + scaled(velocity, start - own.turn) - wave.source
    reach = radius(wave, start)
    excess, closing = square(gap) - reach * reach, reach * wave.speed - dot(gap, velocity)
    root = closing * closing - (square(velocity) - wave.speed * wave.speed) * excess
    if excess <= 0.0 or root <= 0.0 or closing <= 0.0:
        return _NONE
    turns = excess / (closing + math.sqrt(root))
    gap += scaled(velocity, turns)
    inwards = -dot(gap, velocity) / length(gap)
    if start + turns > own.ends or inwards < 1.0:
        return _NONE
    # The path is in the ring that the wave sweeps in that turn for so long, before and after.
    part, ratio = turns - math.floor(turns), wave.speed / inwards
    before, after = min(ratio * (1.0 - part), 1.0 + part), min(ratio * part, 2.0 - part)
    centre, rate = factor_along(wave, gap), cross(gap, velocity) / (square(gap) * wave.escape)
    core = centre - rate * min(part, before), centre + rate * min(1.0 - part, after)
    rim = centre - rate * max(part, before), centre + rate * max(1.0 - part, after)
    return min(core), max(core), min(rim), max(rim)


@routine
def cast(incoming: Volley, outgoing: Volley, has_shadows: bool) -> None:
    """Bring the masses of the enemy's waves up to date."""
    for index in range(REAL_WAVES):
        wave, forecast = incoming.waves[index], incoming.forecasts[index]
        if not wave.flying or wave.is_spent:
            continue
        for place in range(BINS):
            forecast.exposed[place] = 1.0
        for own in outgoing.waves:
            if has_shadows and own.ends > wave.turn:
                spans = shadow(wave, own, own.velocity)
                _darken(forecast, spans[0], spans[1])
                _darken(forecast, spans[2], spans[3])
        accumulate(forecast, incoming.trust)


@kernel
def _darken(forecast: Forecast, low: float, high: float) -> None:
    start, end = position(low), position(high)
    for place in range(int(start), int(end) + 1):
        share = min(end, place + 1.0) - max(start, place)
        forecast.exposed[place] = max(forecast.exposed[place] - 0.5 * share, 0.0)
