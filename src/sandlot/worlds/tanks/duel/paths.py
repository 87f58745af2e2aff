"""The candidate paths: wave surfing, two waves ahead."""

import math

from sandlot.engines.robocode.arena import HALF_BOX, NOBODY, TOP_SPEED, Parameters, Robot
from sandlot.engines.robocode.collisions import within_walls
from sandlot.jit.decorators import kernel, routine
from sandlot.maths.geometry import dot, length, scaled, with_length
from sandlot.worlds.tanks.duel.driving import FOREVER, Motion, Orbit, course_of, run
from sandlot.worlds.tanks.duel.duellist import Duellist, Path
from sandlot.worlds.tanks.duel.forecasts import BLEND, mass
from sandlot.worlds.tanks.duel.tracks import slot
from sandlot.worlds.tanks.duel.volleys import REAL_WAVES
from sandlot.worlds.tanks.duel.watching import is_searching
from sandlot.worlds.tanks.duel.waves import Wave, factor_along, half_width, radius, stake

_WAYS = (1.0, -1.0, 1.0, 1.0, -1.0)
"""Beside the way that it last took."""
_EFFORTS = (1.0, 1.0, 0.0, 0.45, 0.45)
_LURE_TURNS, _LURE_SPEED = 14, 20.0
_CLOSE, _SPOTS = 200.0, 4
_SEARCH = 2000.0
"""While the enemy is out of sight, so many px from where it may be cost as much as a hit."""
_CAUTION = 1.0
"""The weight of a path's exposure, beside the waves that are known."""


@routine
def offer_paths(it: Duellist, field: Parameters, me: Robot) -> None:
    enemy, motion = it.enemy.poses[slot(it.turn)].place, Motion(me.position, me.facing, me.velocity)
    _find_waves(it, me.position)
    wave = it.lure if it.first == NOBODY else it.incoming.waves[it.first]
    if it.first == NOBODY:
        wave.source, wave.speed, wave.line, wave.escape = enemy, _LURE_SPEED, 1.0 + 0j, 1.0
        wave.turn = it.turn + _LURE_TURNS - int(length(me.position - enemy) / _LURE_SPEED)
    slant = slant_for(it, length(me.position - enemy)) * (2.0 if it.first == NOBODY else 1.0)
    turns_left = _turns_until(wave, me.position, it.turn)
    for leg in range(it.tactics.legs):
        orbit, effort = (
            Orbit(wave.source, it.taken.way * _WAYS[leg], slant, it.tactics.probe),
            _EFFORTS[leg],
        )
        turns = FOREVER if effort == 1.0 else math.ceil(effort * turns_left)
        end, turn, low, high = run(motion, field, orbit, turns, wave, it.turn)
        path = it.paths[2 * leg]
        path.course, path.is_braking = course_of(orbit, field, me.position), turns <= 0
        path.way, path.effort, path.low, path.high = orbit.way, effort, low, high
        _judge_end(it, field, path, end)
        it.paths[2 * leg + 1] = path
        if it.second != NOBODY:
            _meet_second_wave(it, field, leg, end, turn)


@kernel
def slant_for(it: Duellist, distance: float) -> float:
    if is_searching(it):
        return -1.0
    return 0.6 * (1.0 - distance / it.tactics.distance) + max(_CLOSE - distance, 0.0) / 100.0


@kernel
def _turns_until(wave: Wave, place: complex, turn: int) -> float:
    return (length(place - wave.source) - radius(wave, turn)) / wave.speed


@kernel
def _find_waves(it: Duellist, place: complex) -> None:
    it.first = it.second = NOBODY
    soonest = later = math.inf
    for index in range(REAL_WAVES):
        wave = it.incoming.waves[index]
        if wave.flying and not wave.is_spent:
            turns = _turns_until(wave, place, it.turn)
            if (turns - 1.0) * wave.speed < -HALF_BOX:
                continue
            if turns < soonest:
                it.second, later, it.first, soonest = it.first, soonest, index, turns
            elif turns < later:
                it.second, later = index, turns
    if it.tactics.foresight == 0.0:
        it.second = NOBODY


@kernel
def _judge_end(it: Duellist, field: Parameters, path: Path, end: Motion) -> None:
    place = within_walls(field, end.place + scaled(end.facing, 3.0 * end.velocity))
    gap = place - it.enemy.poses[slot(it.turn)].place
    stride = with_length(gap, _CLOSE) * 1j
    across = within_walls(field, place + stride) - within_walls(field, place - stride)
    path.distance, path.room = length(gap), dot(across, stride) / (2.0 * _CLOSE * _CLOSE)
    share = 2.0 * HALF_BOX / (max(path.distance, 1.0) + HALF_BOX) / (0.4 + 0.6 * path.room)
    path.exposure = share * stake(max(it.enemy_power, 1.0))
    if is_searching(it):
        path.exposure = path.distance / _SEARCH
    path.cost, path.later_low, path.later_high = _CAUTION * path.exposure, 0.0, 0.0
    if it.first != NOBODY:
        forecast, wave = it.incoming.forecasts[it.first], it.incoming.waves[it.first]
        path.cost += stake(wave.power) * mass(forecast, BLEND, path.low, path.high)


@kernel
def _meet_second_wave(it: Duellist, field: Parameters, leg: int, start: Motion, turn: int) -> None:
    """Of the span that the tank can then reach, each half has its safest spot."""
    wave, forecast = it.incoming.waves[it.second], it.incoming.forecasts[it.second]
    gap, turns = start.place - wave.source, max(_turns_until(wave, start.place, turn), 0.0)
    tangent = with_length(gap, 1.0) * 1j
    velocity, half = start.velocity * dot(start.facing, tangent), half_width(wave, length(gap))
    onwards = within_walls(field, start.place + scaled(tangent, _sprint(velocity, turns)))
    back = within_walls(field, start.place - scaled(tangent, _sprint(-velocity, turns)))
    ends = factor_along(wave, onwards - wave.source), factor_along(wave, back - wave.source)
    for side in range(2):
        path, least = it.paths[2 * leg + side], math.inf
        for spot in range(_SPOTS):
            centre = ends[side] + (ends[1 - side] - ends[side]) * spot / (2.0 * _SPOTS - 1.0)
            danger = mass(forecast, BLEND, centre - half, centre + half)
            if danger < least - 1e-6:
                least, path.later_low, path.later_high = danger, centre - half, centre + half
        path.cost += it.tactics.foresight * stake(wave.power) * least


@kernel
def _sprint(velocity: float, turns: float) -> float:
    """How far a tank gets that drives flat out, though it may now be going the other way."""
    braking = min(max(-velocity, 0.0) / 2.0, turns)
    distance, velocity = (velocity + braking) * braking, max(velocity, 0.0)
    rising = min(TOP_SPEED - velocity, turns - braking)
    return distance + (velocity + rising / 2.0) * rising + TOP_SPEED * (turns - braking - rising)


@kernel
def cheapest_path(it: Duellist) -> int:
    best = 0
    for index in range(1, 2 * it.tactics.legs):
        best = index if it.paths[index].cost < it.paths[best].cost - 1e-6 else best
    return best
