"""Where a player is and which way it looks, from its body's senses and the flags that it sees."""

import math

from sandlot.engines.rcss.percepts import NECK, Percept
from sandlot.engines.rcss.pitch import Footballer, face
from sandlot.jit.decorators import kernel, natural, routine
from sandlot.maths.geometry import angle_of, clamp, length, scaled, unit, with_length
from sandlot.worlds.football.viewer import Viewer

_RECKONING_METRES = 0.1
_JUMP = 2.0
"""Metres. Farther than this from its reckoning, the player has been moved."""


@routine
def follow_self(me: Footballer, viewer: Viewer, percept: Percept) -> complex:
    """Returns how far the flags have moved it from its dead reckoning."""
    neck, decay = clamp(viewer.neck + viewer.gesture.neck_turn, -NECK, NECK), me.type.player_decay
    # The server cuts the fraction off the angles that a body feels.
    viewer.neck = percept.neck if percept.felt and abs(percept.neck - neck) > 1.01 else neck
    direction = viewer.neck + percept.direction + clamp(percept.direction, -0.5, 0.5)
    motion = scaled(unit(direction), percept.speed)
    if percept.felt:
        me.stamina, me.effort = percept.stamina, max(percept.effort, 0.1)
        me.frozen, me.cards = percept.frozen, percept.cards
    me.velocity = me.facing * motion if percept.felt else scaled(me.velocity, decay)
    me.position += scaled(me.velocity, 1.0 / decay)
    reckoned = me.position
    if percept.flag_count:
        _locate(me, viewer, percept)
        me.velocity = me.facing * motion if percept.felt else me.velocity
    return me.position - reckoned


@kernel
def _locate(me: Footballer, viewer: Viewer, percept: Percept) -> None:
    """The shift and the turn that best lay the sightings on the flags: weighted least squares."""
    total, places, offsets, products = 0.0, 0j, 0j, 0j
    for number in range(percept.flag_count):
        flag = percept.landmarks[natural(number)]
        trust = 1.0 / (0.03**2 + 0.0045**2 * flag.distance**2)
        offset = scaled(unit(flag.direction), trust * flag.distance)
        total, places = total + trust, places + scaled(flag.place, trust)
        offsets, products = offsets + offset, products + flag.place * offset.conjugate()
    position, looking = _fit(total, places, offsets, products)
    is_moved = viewer.is_lost or length(position - me.position) > _JUMP + 8.0 / percept.flag_count
    if percept.flag_count < 2 or not is_moved:
        weight = 1.0 / _RECKONING_METRES**2
        heading_weight = 1.0 / math.radians(0.4 + 0.06 * viewer.turned) ** 2
        products += scaled(me.facing * unit(viewer.neck), heading_weight)
        position, looking = _fit(
            total + weight, places + scaled(me.position, weight), offsets, products
        )
    me.position, viewer.turned = position, 0.0
    viewer.is_lost &= percept.flag_count < 2
    face(me, angle_of(looking) - viewer.neck)


@kernel
def _fit(
    total: float, places: complex, offsets: complex, products: complex
) -> tuple[complex, complex]:
    looking = with_length(products - scaled(places * offsets.conjugate(), 1.0 / total), 1.0)
    return scaled(places - looking * offsets, 1.0 / total), looking
