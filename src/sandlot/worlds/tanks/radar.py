"""What a learner knows of other tanks: only what its radar has shown."""

import math
from typing import NamedTuple

from sandlot.engines.robocode.arena import NOBODY, RADAR_RATE, Event, Kind, Parameters, Robot
from sandlot.engines.robocode.compass import heading_of, relative
from sandlot.jit.decorators import compiled, inline
from sandlot.jit.records import Record, Records
from sandlot.maths.geometry import length, scaled, square

LONG_AGO = -1000
_LOST_AFTER = 10
_OVERSHOOT = 0.3
_LOCKING_HEAT = 0.75
_SHOT_DROP = (0.09, 3.01)


class Contact(Record):
    """A tank, as it was last scanned."""

    known: bool
    mate: bool
    turn: int
    place: complex
    energy: float
    heading: float
    velocity: float
    spin: float
    """Radians a turn."""
    fired: int
    """The last turn in which its energy fell by as much as a shot costs."""


class Pilot(Record):
    turn: int
    others: int
    """Tanks alive, team-mates included."""
    target: int
    """The nearest enemy known. Until one is, a contact that stands for the field's centre."""
    direction: float
    distance: float
    """Like `direction`, to the target from where the tank will be in the next turn."""
    move: int
    move_ends: int
    shot: int
    choosing_shot: bool
    aimed: bool


@compiled
class Cockpit(NamedTuple):
    field: Parameters
    me: Robot
    pilot: Pilot
    contacts: Records[Contact]
    """One a tank. Its own stands for the centre."""


@inline
def switch_on(cockpit: Cockpit, own: int) -> None:
    me, pilot, field = cockpit.me, cockpit.pilot, cockpit.field
    me.adjust_gun_for_body = me.adjust_radar_for_gun = me.adjust_radar_for_body = True
    for contact in cockpit.contacts:
        contact.known, contact.turn, contact.fired = False, LONG_AGO, LONG_AGO
        contact.place = complex(field.width / 2.0, field.height / 2.0)
        contact.energy = contact.heading = contact.velocity = contact.spin = 0.0
    pilot.turn, pilot.others, pilot.target = 0, len(cockpit.contacts) - 1, own
    pilot.move, pilot.move_ends, pilot.shot = 0, 0, NOBODY
    pilot.choosing_shot = pilot.aimed = False


@inline
def note(cockpit: Cockpit, event: Event) -> None:
    if event.kind == Kind.SCAN:
        contact = cockpit.contacts[event.other]
        if contact.known:
            contact.spin = relative(event.heading - contact.heading) / (event.turn - contact.turn)
            if _SHOT_DROP[0] < contact.energy - event.energy < _SHOT_DROP[1]:
                contact.fired = event.turn
        contact.known, contact.turn, contact.place = True, event.turn, event.place
        contact.energy, contact.heading = event.energy, event.heading
        contact.velocity = event.velocity
    elif event.kind == Kind.BULLET_HIT:
        cockpit.contacts[event.other].energy = event.energy
    elif event.kind == Kind.ROBOT_DEATH:
        cockpit.contacts[event.other].known = False
        cockpit.pilot.others -= 1


@inline
def pick_target(cockpit: Cockpit, own: int) -> None:
    me, pilot, least = cockpit.me, cockpit.pilot, math.inf
    pilot.target = own
    for index in range(len(cockpit.contacts)):
        contact = cockpit.contacts[index]
        if contact.known and not contact.mate and square(contact.place - me.position) < least:
            pilot.target, least = index, square(contact.place - me.position)
    gap = cockpit.contacts[pilot.target].place - next_position(me)
    pilot.direction, pilot.distance = heading_of(gap), length(gap)


@inline
def next_position(me: Robot) -> complex:
    return me.position + scaled(me.facing, me.velocity)


@inline
def turn_radar(cockpit: Cockpit) -> None:
    """Stay on the target in a duel. Among more tanks, look round while the gun cools."""
    me, pilot = cockpit.me, cockpit.pilot
    in_sight = pilot.turn - cockpit.contacts[pilot.target].turn <= _LOST_AFTER
    if in_sight and (pilot.others == 1 or me.gun_heat < _LOCKING_HEAT):
        off = relative(pilot.direction - me.radar_heading)
        me.radar_turn = off + (_OVERSHOOT if off >= 0.0 else -_OVERSHOOT)
    else:
        me.radar_turn = 2.0 * RADAR_RATE
