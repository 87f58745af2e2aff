"""A turn with the full controls: what is offered, and the commands that follow from a choice."""

from sandlot.engines.robocode.arena import RADAR_RATE, Parameters, Robot
from sandlot.engines.robocode.compass import heading_of, relative
from sandlot.jit.decorators import kernel, routine
from sandlot.worlds.tanks.duel import aims, paths, powers
from sandlot.worlds.tanks.duel.driving import PROBE, steer
from sandlot.worlds.tanks.duel.duellist import LEGS, Duellist
from sandlot.worlds.tanks.duel.tracks import slot
from sandlot.worlds.tanks.duel.volleys import next_real
from sandlot.worlds.tanks.duel.watching import is_in_sight
from sandlot.worlds.tanks.radar import next_position

_OVERSHOOT = 0.3


@kernel
def take_usual_tactics(it: Duellist) -> None:
    tactics = it.tactics
    tactics.distance, tactics.legs, tactics.foresight, tactics.has_shadows = 650.0, LEGS, 0.6, True
    tactics.probe = PROBE


@kernel
def offer(it: Duellist, field: Parameters, me: Robot) -> None:
    """Paths in every turn; powers two turns before a shot, and aims in the last."""
    paths.offer_paths(it, field, me)
    ready_gun(it, field, me)
    if it.chooses_power:
        powers.offer_powers(it, me)
    if it.chooses_aim:
        aims.offer_aims(it, field)


@kernel
def ready_gun(it: Duellist, field: Parameters, me: Robot) -> None:
    can_pay = it.outgoing.waves[next_real(it.outgoing)].power < me.energy
    it.fires = it.is_armed and can_pay and me.gun_heat == 0.0 and me.gun_turn == 0.0
    is_free, heat = is_in_sight(it) and not it.fires, me.gun_heat - field.gun_cooling
    it.chooses_aim = is_free and heat <= 0.0 and 0.0 < it.power < me.energy
    it.chooses_power = is_free and heat <= field.gun_cooling and not it.chooses_aim
    if it.chooses_aim:
        aims.load(it, field, me)


@routine
def command(it: Duellist, field: Parameters, me: Robot, factor: float, power: float) -> None:
    """Follow `it.taken`. The other two count only in the turns in which they are chosen."""
    steer(me, it.taken.course, it.taken.is_braking)
    if it.fires:
        aims.fire(it, me)
    if it.chooses_power:
        it.power = power
    if it.chooses_aim:
        aims.take_aim(it, field, me, factor)
    else:
        aims.rest_gun(it, me)
    it.is_armed = it.chooses_aim
    me.radar_turn = 2.0 * RADAR_RATE
    if it.turn - it.last_seen <= 1:
        line = it.enemy.poses[slot(it.turn)].place - next_position(me)
        off = relative(heading_of(line) - me.radar_heading)
        me.radar_turn = off + (_OVERSHOOT if off >= 0.0 else -_OVERSHOOT)
