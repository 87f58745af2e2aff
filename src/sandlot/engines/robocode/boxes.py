"""What touches a robot's box, which never rotates."""

from sandlot.engines.robocode.arena import HALF_BOX
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import clamp, cross, scaled, square

RADAR_RANGE = 1200.0
_BOX_RADIUS = 1.415 * HALF_BOX


@kernel
def boxes_overlap(one: complex, other: complex) -> bool:
    gap = one - other
    return max(abs(gap.real), abs(gap.imag)) < 2.0 * HALF_BOX


@kernel
def segment_touches(start: complex, path: complex, box: complex) -> bool:
    half = scaled(path, 0.5)
    gap, wide, high = box - start - half, abs(half.real), abs(half.imag)
    if abs(gap.real) > HALF_BOX + wide or abs(gap.imag) > HALF_BOX + high:
        return False
    return abs(cross(half, gap)) <= HALF_BOX * (wide + high)


@kernel
def beam_touches(apex: complex, first: complex, last: complex, box: complex) -> bool:
    """The beam is the narrower sector between the unit vectors `first` and `last`."""
    if cross(first, last) < 0.0:
        first, last = last, first
    gap = box - apex
    if min(cross(first, gap), cross(gap, last)) < -_BOX_RADIUS:
        return False
    # Clear of both edges, the box is wholly in or out, and its nearest point tells which.
    nearest = gap - complex(
        clamp(gap.real, -HALF_BOX, HALF_BOX), clamp(gap.imag, -HALF_BOX, HALF_BOX)
    )
    if cross(first, nearest) > 0.0 < cross(nearest, last) and square(nearest) <= RADAR_RANGE**2:
        return True
    return segment_touches(apex, scaled(first, RADAR_RANGE), box) or segment_touches(
        apex, scaled(last, RADAR_RANGE), box
    )
