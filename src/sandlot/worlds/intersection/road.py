"""The crossing: two roads along the axes, with a block of wall in each corner."""

from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import clamp, seen_from

HALF_WIDTH = 6.0
ARM = 50.0
"""From the centre to each open end."""
ARMS = (1 + 0j, 1j, -1 + 0j, -1j)


@kernel
def arm_of(position: complex) -> complex:
    """The unit vector out along the arm that holds `position`; 0 in the square where they meet."""
    x, y = _sign(position.real, HALF_WIDTH), _sign(position.imag, HALF_WIDTH)
    return complex(x, y if x == 0.0 else 0.0)


@kernel
def offset_to_the_right(position: complex, facing: complex) -> float:
    """Metres right of the arm's middle, for one who faces that way along it; 0 in the square."""
    arm = arm_of(position)
    outward = seen_from(arm, facing).real
    return seen_from(arm, position).imag * _sign(outward, 0.0)


@kernel
def _sign(value: float, beyond: float) -> float:
    """With no branch: over many games, the processor cannot foresee where a car is."""
    return float(int(value > beyond) - int(value < -beyond))


@kernel
def target(position: complex, exit: complex) -> complex:
    """The nearest point of the line across the end of the arm `exit`."""
    aside = clamp(seen_from(exit, position).imag, -HALF_WIDTH, HALF_WIDTH)
    return exit * complex(ARM, aside)


@kernel
def metres_to_go(position: complex, exit: complex) -> float:
    """Along the roads. Away from the square it is the same across a road, so favours no side."""
    place = seen_from(exit, position)
    beyond = max(0.0, abs(place.imag) - HALF_WIDTH)
    return ARM + beyond - place.real * max(0.0, 1.0 - beyond / HALF_WIDTH)
