"""When a learner decides, and how its choices become each turn's commands."""

import math

from sandlot.engines.robocode.arena import NOBODY
from sandlot.engines.robocode.compass import QUARTER, relative
from sandlot.jit.decorators import inline
from sandlot.worlds.tanks.gunnery import work_gun
from sandlot.worlds.tanks.radar import Cockpit, turn_radar

MOVES = (
    *("hold", "approach", "retreat", "circle clockwise", "circle anticlockwise"),
    *("close in clockwise", "close in anticlockwise"),
    *("back off clockwise", "back off anticlockwise"),
)
CHAPTER_MOVES = 5
HOLD, APPROACH, RETREAT, CLOCKWISE, ANTICLOCKWISE = range(CHAPTER_MOVES)
_COURSES = tuple(map(math.radians, (0.0, 0.0, 180.0, -90.0, 90.0, -55.0, 55.0, -125.0, 125.0)))
"""Each move's, from the direction of the target."""
_CHAPTER_TURNS, _FINE_TURNS = 32, 6
_CHOOSING_HEAT = 0.35
_FAR = 100.0


@inline
def must_decide(cockpit: Cockpit, fine: bool) -> bool:
    pilot = cockpit.pilot
    nearly_cool = cockpit.me.gun_heat < _CHOOSING_HEAT and cockpit.contacts[pilot.target].known
    pilot.choosing_shot = fine and pilot.shot == NOBODY and nearly_cool
    return pilot.choosing_shot or pilot.turn >= pilot.move_ends


@inline
def command(cockpit: Cockpit, fine: bool, action: int) -> None:
    """`action` is taken up if a decision was due."""
    me, pilot = cockpit.me, cockpit.pilot
    if pilot.choosing_shot:
        pilot.shot = action
    elif pilot.turn >= pilot.move_ends:
        pilot.move, pilot.move_ends = action, pilot.turn + (_FINE_TURNS if fine else _CHAPTER_TURNS)
        pilot.shot = pilot.shot if fine else 0  # the chapter's robot has one shot a move
    if pilot.move == HOLD or me.energy == 0.0:
        me.distance = me.body_turn = 0.0
    else:
        off = relative(pilot.direction + _COURSES[pilot.move] - me.heading)
        backwards = abs(off) > QUARTER
        me.body_turn = relative(off + math.pi) if backwards else off
        me.distance = -_FAR if backwards else _FAR
    work_gun(cockpit, not fine)
    turn_radar(cockpit)
