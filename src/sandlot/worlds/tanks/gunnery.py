"""Aiming and firing."""

from sandlot.engines.robocode.arena import NOBODY, WEAKEST, Parameters
from sandlot.engines.robocode.bullets import bullet_speed
from sandlot.engines.robocode.collisions import within_walls
from sandlot.engines.robocode.compass import along, heading_of, relative
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import cross, dot, scaled, square
from sandlot.worlds.tanks.radar import Cockpit, Contact, next_position

AIMS = ("straight", "half ahead", "ahead")
POWERS = (0.5, 2.0, 3.0)
SHOTS = tuple(f"{aim} at {power:g}" for aim in AIMS for power in POWERS)

_BAND = 250.0
_RESERVE = 0.25
_FRESH = 2
_MATE_REMEMBERED = 16
_MATE_CLEARANCE = 45.0
_BEYOND_TARGET = 100.0


@inline
def work_gun(cockpit: Cockpit, scripted: bool) -> None:
    """Fire if the gun has come to the last turn's aim, and aim for the next turn."""
    me, pilot = cockpit.me, cockpit.pilot
    target, lead, power = cockpit.contacts[pilot.target], 0.0, 0.0
    if pilot.shot != NOBODY and scripted:
        power = 3.0 if pilot.distance < _BAND else 2.0 if pilot.distance < 2.0 * _BAND else 1.0
    elif pilot.shot != NOBODY:
        lead, power = (pilot.shot // len(POWERS)) / 2.0, POWERS[pilot.shot % len(POWERS)]
    power = min(power, me.energy - _RESERVE)
    armed = power >= WEAKEST and target.known and pilot.turn - target.turn <= _FRESH
    ready = armed and pilot.aimed and me.gun_heat == 0.0 and me.gun_turn == 0.0
    if ready and not _mate_in_the_way(cockpit):
        me.fire, pilot.shot, armed = power, NOBODY, False
    aim = pilot.direction
    if armed and lead > 0.0:
        start, age = next_position(me), pilot.turn - target.turn
        aim = heading_of(_meeting(cockpit.field, start, target, age, lead, power) - start)
    me.gun_turn, pilot.aimed = relative(aim - me.gun_heading), armed


@kernel
def _meeting(
    field: Parameters, start: complex, target: Contact, age: int, lead: float, power: float
) -> complex:
    """Where a bullet would meet a target that keeps its turning, and `lead` of its speed."""
    place, flown = target.place, -age * bullet_speed(power)
    step, turning = scaled(along(target.heading), lead * target.velocity), along(target.spin) * -1j
    while flown <= 0.0 or flown * flown < square(place - start):
        step *= turning
        place, flown = within_walls(field, place + step), flown + bullet_speed(power)
    return place


@inline
def _mate_in_the_way(cockpit: Cockpit) -> bool:
    me, pilot = cockpit.me, cockpit.pilot
    for contact in cockpit.contacts:
        if contact.known and contact.mate and pilot.turn - contact.turn <= _MATE_REMEMBERED:
            line, gap = along(me.gun_heading), contact.place - me.position
            in_range = 0.0 < dot(line, gap) < pilot.distance + _BEYOND_TARGET
            if in_range and abs(cross(line, gap)) < _MATE_CLEARANCE:
                return True
    return False
