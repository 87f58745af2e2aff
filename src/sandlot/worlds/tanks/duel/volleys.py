"""One tank's fire at the other: its waves in the air, and what the past ones have taught."""

import math
from typing import Annotated

from sandlot.engines.robocode.arena import NOBODY, Parameters
from sandlot.jit.decorators import kernel, natural, routine
from sandlot.jit.records import Floats, Record, Records
from sandlot.maths.geometry import length, square
from sandlot.worlds.tanks.duel import forecasts
from sandlot.worlds.tanks.duel.forecasts import BINS, WIDEST, Forecast, mass, position
from sandlot.worlds.tanks.duel.memories import Memory, Neighbours, remember
from sandlot.worlds.tanks.duel.tracks import Pose
from sandlot.worlds.tanks.duel.views import MEMORIES, VIEWS, Basis, View
from sandlot.worlds.tanks.duel.waves import ATTRIBUTES, BOX_REACH, Wave, covered, radius

REAL_WAVES, VIRTUAL_WAVES = 12, 24
VIRTUAL_PERIOD = 4
_VIRTUAL, _AGE = ATTRIBUTES - 2, ATTRIBUTES - 1
_LEAST_TRUST, _LEAST_RATE, _MERIT_RATE, _RECENT_RATE = 0.002, 0.03, 0.01, 0.01
_WORST_MATCH = 70.0
_USUAL_RATE, _USUAL_EASE, _PRIOR_SHOTS = 0.12, 1.0 / 270.0, 10.0


class Volley(Record):
    is_own: bool
    adapts: bool
    """Its trust follows the evidence."""
    fired: int
    """Real waves in this battle. The next one's place is this, less whole turns of the ring."""
    imagined: int
    landed: int
    """The real wave that passed the target in this turn, if one did."""
    waves: Annotated[Records[Wave], REAL_WAVES]
    virtual_waves: Annotated[Records[Wave], VIRTUAL_WAVES]
    forecasts: Annotated[Records[Forecast], REAL_WAVES]
    targets: Annotated[Records[Pose], REAL_WAVES]
    """As each real wave's gun saw it."""
    memories: Annotated[Records[Memory], MEMORIES]
    found: Neighbours
    views: Annotated[Records[View], VIEWS]
    trust: Annotated[Floats, VIEWS]
    """The weights of a mixture of the views, fitted as the battle goes on."""
    merit: Annotated[Floats, VIEWS]
    """How well each view has lately done beside that mixture. 1 is as well."""
    likelihoods: Annotated[Floats, VIEWS]
    hits: float
    ease: float
    """The sum over its shots of how large the target was, beside the angle open to it."""
    recent_hits: float
    recent_ease: float


@routine
def begin_battle(volley: Volley, views: Records[View], is_own: bool) -> None:
    volley.is_own, volley.adapts, volley.fired, volley.imagined = is_own, True, 0, 0
    volley.ease = volley.recent_ease = _PRIOR_SHOTS * _USUAL_EASE
    volley.hits = volley.recent_hits = _PRIOR_SHOTS * _USUAL_RATE
    for memory in volley.memories:
        memory.count = 0
    for view in range(VIEWS):
        volley.views[view] = views[view]
        volley.trust[view], volley.merit[view] = views[view].prior, 1.0


@routine
def begin_round(volley: Volley) -> None:
    volley.landed = NOBODY
    for wave in volley.waves:
        wave.flying, wave.ends = False, NOBODY
    for wave in volley.virtual_waves:
        wave.flying = False


@kernel
def next_real(volley: Volley) -> int:
    return natural(volley.fired % REAL_WAVES)


@kernel
def date(volley: Volley, wave: Wave, is_real: bool) -> None:
    wave.attributes[_VIRTUAL], wave.attributes[_AGE] = not is_real, volley.fired / 100.0


@routine
def foresee(volley: Volley, index: int, field: Parameters) -> None:
    """Work out the densities of a real wave."""
    wave, forecast = volley.waves[index], volley.forecasts[index]
    for number in range(VIEWS):
        view, density = volley.views[number], forecast.densities[number]
        if view.prior == 0.0:
            continue
        for place in range(BINS):
            density[place] = 0.0
        if view.basis < MEMORIES:
            forecasts.recall(density, view, wave, volley.memories[view.basis], volley.found)
        elif view.basis != Basis.ANYWHERE:
            factor = forecasts.guess(view.basis, wave, field, volley.targets[index])
            forecasts.add(density, factor, 1.0)
        forecasts.finish(density, view)
    for place in range(BINS):
        forecast.exposed[place] = 1.0


@routine
def advance(volley: Volley, target: complex, turn: int) -> None:
    volley.landed = NOBODY
    for wave in volley.virtual_waves:
        if wave.flying and _has_passed(wave, target, turn):
            remember(volley.memories[Basis.VISITS.value], wave, (wave.low + wave.high) / 2.0)
    for index in range(REAL_WAVES):
        wave = volley.waves[index]
        if wave.flying and _has_passed(wave, target, turn):
            _land(volley, index)


@kernel
def _has_passed(wave: Wave, target: complex, turn: int) -> bool:
    front, gap = radius(wave, turn) + wave.speed + BOX_REACH, square(target - wave.source)
    if front * front < gap:
        return False
    low, high = covered(wave, target, turn)
    wave.low, wave.high = min(wave.low, low), max(wave.high, high)
    wave.flying = radius(wave, turn) < math.sqrt(gap) + BOX_REACH
    return not wave.flying and wave.low < wave.high


@kernel
def _land(volley: Volley, index: int) -> None:
    wave, forecast, volley.landed = volley.waves[index], volley.forecasts[index], index
    for basis in (Basis.VISITS.value, Basis.REAL_VISITS.value):
        remember(volley.memories[basis], wave, (wave.low + wave.high) / 2.0)
    if not wave.is_spent:
        _tally(volley, wave, 0.0)
    if volley.is_own or not wave.is_spent:
        for view in range(VIEWS):
            inside = mass(forecast, view, wave.low, wave.high)
            # An enemy's bullet that hit nothing was neither where the tank went nor in a shadow.
            elsewhere = mass(forecast, view, -WIDEST, WIDEST) - inside
            volley.likelihoods[view] = inside if volley.is_own else elsewhere
        _weigh_views(volley)


@routine
def wave_at(volley: Volley, place: complex, power: float, turn: int) -> int:
    """The real wave whose bullet has met something at `place`, or `NOBODY`."""
    found, least = NOBODY, _WORST_MATCH
    for index in range(REAL_WAVES):
        wave = volley.waves[index]
        if wave.flying and not wave.is_spent:
            error = abs(length(place - wave.source) - radius(wave, turn))
            error += 30.0 * abs(power - wave.power)
            found, least = (index, error) if error < least else (found, least)
    return found


@routine
def sight(volley: Volley, index: int, factor: float, has_hit: bool, turn: int) -> None:
    """A bullet has shown itself, on the target or on another bullet."""
    wave = volley.waves[index]
    wave.is_spent, wave.ends = True, turn
    remember(volley.memories[Basis.BULLETS.value], wave, factor)
    if has_hit:
        _tally(volley, wave, 1.0)
    if not volley.is_own:
        for view in range(VIEWS):
            volley.likelihoods[view] = volley.forecasts[index].densities[
                view, int(position(factor))
            ]
        _weigh_views(volley)


@kernel
def _tally(volley: Volley, wave: Wave, hits: float) -> None:
    ease = 1.0 / (abs(wave.escape) * max(wave.distance, 100.0))
    volley.hits, volley.ease = volley.hits + hits, volley.ease + ease
    volley.recent_hits = (1.0 - _RECENT_RATE) * volley.recent_hits + hits
    volley.recent_ease = (1.0 - _RECENT_RATE) * volley.recent_ease + ease


@kernel
def hit_rate(volley: Volley, escape: float, distance: float) -> float:
    """Of a shot with this escape angle, as the battle so far suggests."""
    return min(volley.hits / (volley.ease * escape * max(distance, 100.0)), 0.9)


@routine
def _weigh_views(volley: Volley) -> None:
    """A step of online expectation-maximisation."""
    if not volley.adapts:
        return
    evidence = volley.memories[Basis.REAL_VISITS.value if volley.is_own else Basis.BULLETS.value]
    rate, mixed, total = max(1.0 / (2.0 + evidence.count), _LEAST_RATE), 1e-9, 0.0
    for view in range(VIEWS):
        mixed += float(volley.trust[view]) * volley.likelihoods[view]
    for view in range(VIEWS):
        if volley.views[view].prior == 0.0:
            continue
        ratio = max(volley.likelihoods[view] / mixed, 0.0)
        trust = max(volley.trust[view] * (1.0 + rate * (ratio - 1.0)), _LEAST_TRUST)
        volley.trust[view], total = trust, total + trust
        volley.merit[view] += _MERIT_RATE * (math.sqrt(min(ratio, 9.0)) - volley.merit[view])
    for view in range(VIEWS):
        volley.trust[view] /= total
