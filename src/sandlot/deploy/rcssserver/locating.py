"""Where a player is and which way it looks, from the flags that it sees."""

import math

from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, PENALTY_X, PENALTY_Y, SURROUND
from sandlot.engines.rcss.pitch import Footballer, face
from sandlot.jit.decorators import kernel
from sandlot.jit.records import Records
from sandlot.maths.geometry import angle_of, length, square, unit, with_length
from sandlot.worlds.football.memory import Head, Sighting, Thing

_RECKONING_METRES = 0.12
_JUMP = 2.0
"""Metres. Farther than this from its reckoning, the player has been moved."""


def flags(goal_width: float) -> dict[str, complex]:
    """By their names in `see`. "t" is at -y."""
    places = {"f c": 0j}
    for row, down in (("t", -1j), ("b", 1j)):
        places |= {f"f c {row}": down * HALF_WIDTH, f"f {row} 0": down * (HALF_WIDTH + SURROUND)}
        for end, right in (("l", -1.0), ("r", 1.0)):
            goal_line, beyond = right * HALF_LENGTH, right * (HALF_LENGTH + SURROUND)
            places |= {
                f"g {end}": goal_line,
                f"f {end} 0": beyond,
                f"f p {end} c": right * PENALTY_X,
            }
            places[f"f {end} {row}"] = goal_line + down * HALF_WIDTH
            places[f"f g {end} {row}"] = goal_line + down * goal_width / 2.0
            places[f"f p {end} {row}"] = right * PENALTY_X + down * PENALTY_Y
            for metres in range(10, 60, 10):
                places[f"f {row} {end} {metres}"] = right * metres + down * (HALF_WIDTH + SURROUND)
                places[f"f {end} {row} {metres}"] = beyond + down * metres
    return places


@kernel
def locate(me: Footballer, head: Head, sightings: Records[Sighting], turned: float) -> None:
    """`me` holds its dead reckoning, which is the less sure of its heading the more it `turned`."""
    reckoned, facing = me.position, me.facing * unit(head.neck)
    position, looking, count = _best_fit(head, sightings, reckoned, 0.0, 0j)
    moved = count >= 2 and length(position - reckoned) > _JUMP + 8.0 / count
    if not moved:
        heading_weight = 1.0 / math.radians(0.4 + 0.06 * abs(turned)) ** 2
        weight = 1.0 / _RECKONING_METRES**2
        position, looking, _ = _best_fit(head, sightings, reckoned, weight, facing * heading_weight)
    me.position = position
    face(me, angle_of(looking) - head.neck)


@kernel
def _best_fit(
    head: Head, sightings: Records[Sighting], reckoned: complex, weight: float, facing: complex
) -> tuple[complex, complex, int]:
    """The shift and the turn that best lay the sightings on the flags: weighted least squares."""
    total, places, offsets, products, count = weight, weight * reckoned, 0j, facing, 0
    for sighting in sightings[: head.sightings]:
        if sighting.thing == Thing.FLAG:
            offset = unit(sighting.direction) * sighting.distance
            trust = 1.0 / (0.03**2 + 0.0045**2 * square(offset))
            total, count = total + trust, count + 1
            places, offsets = places + trust * sighting.place, offsets + trust * offset
            products += trust * sighting.place * offset.conjugate()
    if total == 0.0:
        return reckoned, facing, 0
    looking = with_length(products - places * offsets.conjugate() * (1.0 / total), 1.0)
    return (places - looking * offsets) * (1.0 / total), looking, count
