"""The candidate aims, and the gun. It fires a turn after it is aimed, and only if it is there."""

from sandlot.engines.robocode.arena import TOP_SPEED, Parameters, Robot
from sandlot.engines.robocode.compass import along, heading_of, relative
from sandlot.jit.decorators import kernel, routine
from sandlot.maths.geometry import clamp, cross, scaled, with_length
from sandlot.maths.trigonometry import on_circle
from sandlot.worlds.tanks.duel import shadows, volleys
from sandlot.worlds.tanks.duel.driving import FOREVER, PROBE, Motion, Orbit, moved, run
from sandlot.worlds.tanks.duel.duellist import AIMS, Duellist
from sandlot.worlds.tanks.duel.forecasts import BLEND, accumulate, mass
from sandlot.worlds.tanks.duel.tracks import slot
from sandlot.worlds.tanks.duel.volleys import REAL_WAVES
from sandlot.worlds.tanks.duel.waves import (
    Wave,
    aim_at,
    direction_of,
    escape_angle,
    half_width,
    stake,
)
from sandlot.worlds.tanks.radar import next_position

_HABIT_RATE = 0.1
_UNPLANNED = 0.15
"""How likely the tank is to make use of a shadow that lies off its path."""


@routine
def load(it: Duellist, field: Parameters, me: Robot) -> None:
    """Make ready the wave of the next turn's shot."""
    volley, index = it.outgoing, volleys.next_real(it.outgoing)
    wave = volley.waves[index]
    wave.power, wave.source, wave.flying = it.power, next_position(me), False
    aim_at(wave, field, wave.source, it.enemy, it.turn)
    wave.turn, wave.ends = it.turn + 1, -1
    volleys.date(volley, wave, True)
    volley.targets[index] = it.enemy.poses[slot(it.turn)]
    volleys.foresee(volley, index, field)
    accumulate(volley.forecasts[index], volley.trust)


@routine
def offer_aims(it: Duellist, field: Parameters) -> None:
    """They are spread evenly over all that the enemy can reach."""
    index = volleys.next_real(it.outgoing)
    wave, forecast = it.outgoing.waves[index], it.outgoing.forecasts[index]
    way, half = 1.0 if wave.escape > 0.0 else -1.0, half_width(wave, wave.distance)
    it.run_on = _end_of_run(it, field, wave, way, FOREVER)
    it.run_back = _end_of_run(it, field, wave, -way, FOREVER)
    it.halt = _end_of_run(it, field, wave, way, 0)
    low = max(min(it.run_back, it.halt, it.run_on) - 0.05, -1.0)
    high = min(max(it.run_back, it.halt, it.run_on) + 0.05, 1.0)
    wave.ends = it.turn + FOREVER
    for number in range(AIMS):
        aim = it.aims[number]
        aim.factor = low + (high - low) * number / (AIMS - 1.0)
        aim.chance = mass(forecast, BLEND, aim.factor - half, aim.factor + half)
        aim.shield = _shield(it, wave, aim.factor) if it.tactics.has_shadows else 0.0
        aim.worth = stake(wave.power) * aim.chance + aim.shield
        it.offered[index * AIMS + number] = aim
    wave.ends = -1


@kernel
def _end_of_run(it: Duellist, field: Parameters, wave: Wave, way: float, turns: int) -> float:
    enemy = it.enemy.poses[slot(it.turn)]
    motion, orbit = (
        Motion(enemy.place, enemy.facing, enemy.velocity),
        Orbit(wave.source, way, 0.0, PROBE),
    )
    _, _, low, high = run(motion, field, orbit, turns, wave, it.turn)
    return clamp((low + high) / 2.0, -1.5, 1.5)


@kernel
def _shield(it: Duellist, own: Wave, factor: float) -> float:
    """The harm that this shot's shadows would avert."""
    velocity, averted = scaled(direction_of(own, factor), own.speed), 0.0
    for index in range(REAL_WAVES):
        wave, forecast = it.incoming.waves[index], it.incoming.forecasts[index]
        if not wave.flying or wave.is_spent:
            continue
        low, high, weight = it.taken.low, it.taken.high, 1.0 * (index == it.first)
        if index == it.second:
            low, high, weight = it.taken.later_low, it.taken.later_high, it.tactics.foresight
        spans = shadows.shadow(wave, own, velocity)
        for start, end in ((spans[0], spans[1]), (spans[2], spans[3])):
            on_path = mass(forecast, BLEND, max(start, low), min(end, high))
            anywhere = mass(forecast, BLEND, start, end)
            averted += 0.5 * stake(wave.power) * (weight * on_path + _UNPLANNED * anywhere)
    return averted


@kernel
def best_aim(it: Duellist) -> int:
    best = AIMS // 2
    for index in range(AIMS):
        best = index if it.aims[index].worth > it.aims[best].worth + 1e-6 else best
    return best


@kernel
def take_aim(it: Duellist, field: Parameters, me: Robot, factor: float) -> None:
    """From where the path that has been taken leads."""
    motion = Motion(me.position, me.facing, me.velocity)
    speed = 0.0 if it.taken.is_braking else TOP_SPEED
    wave = it.outgoing.waves[volleys.next_real(it.outgoing)]
    wave.source = moved(motion, field, it.taken.course, speed).place
    wave.line = with_length(it.enemy.poses[slot(it.turn)].place - wave.source, 1.0)
    me.gun_turn = relative(heading_of(direction_of(wave, factor)) - me.gun_heading)
    it.habit += _HABIT_RATE * (factor - it.habit)


@kernel
def rest_gun(it: Duellist, me: Robot) -> None:
    enemy = it.enemy.poses[slot(it.turn)]
    line = enemy.place - next_position(me)
    side = 1.0 if cross(line, enemy.facing) * enemy.gear > -1e-3 else -1.0
    lead = on_circle(side * it.habit * escape_angle(20.0 - 3.0 * it.power))
    me.gun_turn = relative(heading_of(line * lead) - me.gun_heading)


@kernel
def fire(it: Duellist, me: Robot) -> None:
    wave = it.outgoing.waves[volleys.next_real(it.outgoing)]
    wave.flying, wave.source, wave.turn, wave.ends = True, me.position, it.turn, it.turn + FOREVER
    wave.velocity = scaled(along(me.gun_heading), wave.speed)
    me.fire, it.own_change = wave.power, -wave.power
    it.outgoing.fired += 1
    shadows.cast(it.incoming, it.outgoing, it.tactics.has_shadows)
