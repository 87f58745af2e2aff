"""From scans and events to waves. A shot is invisible, but it costs the enemy its power."""

from sandlot.engines.robocode.arena import NOBODY, TOP_SPEED, Event, Kind, Parameters, Robot
from sandlot.engines.robocode.bullets import damage
from sandlot.engines.robocode.collisions import within_walls
from sandlot.engines.robocode.compass import along
from sandlot.jit.decorators import kernel, natural, routine
from sandlot.jit.records import Records
from sandlot.maths.geometry import clamp, length, scaled
from sandlot.worlds.tanks.duel import shadows, tracks, volleys
from sandlot.worlds.tanks.duel.driving import FOREVER
from sandlot.worlds.tanks.duel.duellist import Duellist
from sandlot.worlds.tanks.duel.tracks import STILL, Pose, slot
from sandlot.worlds.tanks.duel.views import View
from sandlot.worlds.tanks.duel.volleys import REAL_WAVES, VIRTUAL_PERIOD, VIRTUAL_WAVES, Volley
from sandlot.worlds.tanks.duel.waves import Wave, aim_at, factor_along

LONG_AGO = -1000
_LOST_AFTER, _SWEEP, _SOUGHT = 8, 16, 600.0
_RAM, _DRAIN, _WIN = 0.6, 0.1, 60.0
_LEAST_SHOT, _MOST_SHOT = 0.0999, 3.0001


@routine
def begin_battle(it: Duellist, gun_views: Records[View], dodge_views: Records[View]) -> None:
    volleys.begin_battle(it.outgoing, gun_views, True)
    volleys.begin_battle(it.incoming, dodge_views, False)
    it.points = it.enemy_points = _WIN
    it.power = it.enemy_power = 2.0
    it.habit = 0.0


@routine
def begin_round(it: Duellist, field: Parameters, me: Robot) -> None:
    me.adjust_gun_for_body = me.adjust_radar_for_gun = me.adjust_radar_for_body = True
    volleys.begin_round(it.outgoing)
    volleys.begin_round(it.incoming)
    tracks.begin(it.own, me.position, me.heading, me.velocity, me.energy)
    tracks.begin(it.enemy, complex(field.width / 2.0, field.height / 2.0), 0.0, 0.0, me.energy)
    it.turn, it.last_seen, it.enemy_change, it.own_change = 0, LONG_AGO, 0.0, 0.0
    it.is_alone = it.is_armed = it.fires = False
    it.first = it.second = NOBODY
    it.taken.way = 1.0


@kernel
def end_round(it: Duellist) -> None:
    it.points += _WIN * it.is_alone
    it.enemy_points += _WIN * (not it.is_alone)


@kernel
def is_in_sight(it: Duellist) -> bool:
    return it.turn - it.last_seen <= _LOST_AFTER and not it.is_alone


@kernel
def is_searching(it: Duellist) -> bool:
    return not is_in_sight(it) and not it.is_alone


@kernel
def begin_turn(it: Duellist, me: Robot, turn: int) -> None:
    """Until a scan says otherwise, the enemy is where it was."""
    it.turn = turn
    tracks.extend(it.own, turn, me.position, me.heading, me.velocity, me.energy)
    it.enemy.poses[slot(turn)] = it.enemy.poses[slot(turn - 1)]


@routine
def note(it: Duellist, field: Parameters, event: Event) -> None:
    if event.kind == Kind.SCAN:
        if not is_in_sight(it):
            tracks.begin(it.enemy, event.place, event.heading, event.velocity, event.energy)
            it.enemy_change = 0.0
        tracks.extend(it.enemy, it.turn, event.place, event.heading, event.velocity, event.energy)
        it.last_seen = it.turn
    elif event.kind == Kind.HIT_BY_BULLET:
        it.enemy_change += 3.0 * event.power
        it.own_change -= damage(event.power)
        it.enemy_points += damage(event.power)
        _see_enemy_bullet(it, field, it.own.poses[slot(it.turn)].place, event.power, event)
    elif event.kind == Kind.BULLET_HIT:
        it.enemy_change -= damage(event.power)
        it.own_change += 3.0 * event.power
        it.points += damage(event.power)
        _see_own_bullet(it, it.enemy.poses[slot(it.turn - 1)].place, event)
    elif event.kind == Kind.BULLET_HIT_BULLET:
        _see_own_bullet(it, event.place, event)
        _see_enemy_bullet(it, field, event.place, event.other_power, event)
    elif event.kind == Kind.HIT_ROBOT:
        it.enemy_change, it.own_change = it.enemy_change - _RAM, it.own_change - _RAM
    elif event.kind == Kind.ROBOT_DEATH:
        it.is_alone = True


@kernel
def _see_own_bullet(it: Duellist, place: complex, event: Event) -> None:
    index = volleys.wave_at(it.outgoing, place, event.power, it.turn)
    if index != NOBODY:
        wave = it.outgoing.waves[index]
        factor = factor_along(wave, wave.velocity)
        volleys.sight(it.outgoing, index, factor, event.kind == Kind.BULLET_HIT, it.turn)


@kernel
def _see_enemy_bullet(
    it: Duellist, field: Parameters, place: complex, power: float, event: Event
) -> None:
    index = volleys.wave_at(it.incoming, place, power, it.turn)
    if index != NOBODY:
        factor = factor_along(it.incoming.waves[index], along(event.heading))
        volleys.sight(it.incoming, index, factor, event.kind == Kind.HIT_BY_BULLET, it.turn)
        for other in range(REAL_WAVES):
            if it.incoming.waves[other].flying and not it.incoming.waves[other].is_spent:
                volleys.foresee(it.incoming, other, field)
        shadows.cast(it.incoming, it.outgoing, it.tactics.has_shadows)


@routine
def end_turn(it: Duellist, field: Parameters) -> None:
    """After the turn's events."""
    turn, surfs = it.turn, it.tactics.legs > 0
    if it.last_seen == turn:
        power = _power_spent(it, field)
        it.enemy_change = 0.0
        if surfs and _LEAST_SHOT < power < _MOST_SHOT:
            _detect(it, field, clamp(power, 0.1, 3.0))
        if turn % VIRTUAL_PERIOD == 0:
            _imagine(it, field, it.outgoing)
            if surfs:
                _imagine(it, field, it.incoming)
    elif is_searching(it) and turn - max(it.last_seen, 0) > _SWEEP:
        _search(it, field)
    it.own_change = 0.0
    volleys.advance(it.incoming, it.own.poses[slot(turn)].place, turn)
    if not it.is_alone:
        volleys.advance(it.outgoing, it.enemy.poses[slot(turn)].place, turn)


@kernel
def _search(it: Duellist, field: Parameters) -> None:
    """The field is too large for the radar. If the enemy is not where it was sought, try on."""
    if length(it.enemy.poses[slot(it.turn)].place - it.own.poses[slot(it.turn)].place) < _SOUGHT:
        place = complex(it.turn * 0.755 % 1.0 * field.width, it.turn * 0.57 % 1.0 * field.height)
        tracks.begin(it.enemy, place, 0.0, 0.0, it.enemy.poses[slot(it.turn)].energy)


@kernel
def _power_spent(it: Duellist, field: Parameters) -> float:
    last, now = it.enemy.poses[slot(it.turn - 1)], it.enemy.poses[slot(it.turn)]
    own_drop = it.own.poses[slot(it.turn - 1)].energy - it.own.poses[slot(it.turn)].energy
    is_idle = abs(own_drop + it.own_change - _DRAIN) < STILL
    drop = last.energy + it.enemy_change - now.energy - _DRAIN * is_idle
    return drop - _wall_damage(field, last, now, drop)


@kernel
def _wall_damage(field: Parameters, last: Pose, now: Pose, drop: float) -> float:
    """It may have been speeding up or braking, so the most that the drop allows is assumed."""
    ahead = now.place + scaled(now.facing, last.gear)
    if now.velocity != 0.0 or length(within_walls(field, ahead) - ahead) < STILL:
        return 0.0
    return clamp(min(abs(last.velocity) + 1.0, TOP_SPEED) / 2.0 - 1.0, 0.0, max(drop, 0.0))


@kernel
def _detect(it: Duellist, field: Parameters, power: float) -> None:
    volley, index = it.incoming, volleys.next_real(it.incoming)
    it.enemy_power = power
    _launch_enemys(it, field, volley.waves[index])
    volleys.date(volley, volley.waves[index], True)
    volley.targets[index] = it.own.poses[slot(it.turn - 2)]
    volley.fired += 1
    volleys.foresee(volley, index, field)
    shadows.cast(volley, it.outgoing, it.tactics.has_shadows)


@kernel
def _launch_enemys(it: Duellist, field: Parameters, wave: Wave) -> None:
    """It left a turn ago, and was aimed in the turn before that."""
    wave.power, wave.source = it.enemy_power, it.enemy.poses[slot(it.turn - 1)].place
    aim_at(wave, field, it.enemy.poses[slot(it.turn - 2)].place, it.own, it.turn - 2)
    wave.flying, wave.turn, wave.ends = True, it.turn - 1, it.turn + FOREVER


@kernel
def _imagine(it: Duellist, field: Parameters, volley: Volley) -> None:
    """A wave with no bullet, which shows how the target moves all the same."""
    wave = volley.virtual_waves[natural(volley.imagined % VIRTUAL_WAVES)]
    if volley.is_own:
        wave.power, wave.source = max(it.power, 0.1), it.own.poses[slot(it.turn)].place
        aim_at(wave, field, wave.source, it.enemy, it.turn - 1)
        wave.flying, wave.turn = True, it.turn
    else:
        _launch_enemys(it, field, wave)
    volleys.date(volley, wave, False)
    volley.imagined += 1
