"""The scripted players: Robocode's sample robots, and one that has a learner's controls."""

from sandlot.engines.robocode.compass import along
from sandlot.engines.robocode.samples import Sample
from sandlot.jit.decorators import inline
from sandlot.worlds.tanks.gunnery import SHOTS
from sandlot.worlds.tanks.piloting import ANTICLOCKWISE, APPROACH, CLOCKWISE, RETREAT
from sandlot.worlds.tanks.radar import Cockpit
from sandlot.worlds.tanks.senses import room

HAND_CODED = len(Sample)
SCRIPTS = {"hand-coded": HAND_CODED, **{sample.name.lower(): sample.value for sample in Sample}}

_HARD_SHOT_AHEAD = len(SHOTS) - 1
_ROOM = 130.0
_TOO_NEAR, _TOO_FAR = 150.0, 400.0


@inline
def circle(cockpit: Cockpit) -> int:
    """Circle the target at a middling distance, and turn back before a wall."""
    pilot, field, place = cockpit.pilot, cockpit.field, cockpit.me.position
    line = along(pilot.direction)
    if pilot.choosing_shot:
        return _HARD_SHOT_AHEAD - int(pilot.distance > _TOO_FAR)
    if pilot.distance > _TOO_FAR:
        return APPROACH
    if pilot.distance < _TOO_NEAR and room(field, place, -line) > _ROOM:
        return RETREAT
    left, right = room(field, place, line * 1j), room(field, place, line * -1j)
    if (pilot.move == CLOCKWISE and left > _ROOM) or (
        pilot.move == ANTICLOCKWISE and right > _ROOM
    ):
        return pilot.move
    return CLOCKWISE if left > right else ANTICLOCKWISE
