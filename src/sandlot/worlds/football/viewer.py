"""What a player with real senses keeps from cycle to cycle, besides its beliefs."""

from typing import Annotated

from sandlot.engines.rcss.commands import Order
from sandlot.engines.rcss.percepts import Gesture
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.records import Floats, Record

SECTORS = 24


class Viewer(Record):
    is_gaussian: bool
    """It has asked for that kind of sight."""
    order: Order
    gesture: Gesture
    """Like `order`, its latest."""
    watches: int = NOBODY
    """The opponent whom it marks."""
    ticks: int
    neck: float
    waited: int
    """Cycles since its last look."""
    turned: float
    """Degrees since then. A turn is noisy."""
    is_lost: bool
    """It has no idea of its own place."""

    place_variance: float
    covariance: float
    speed_variance: float
    """Like the two before, of its belief about the ball, along any one axis."""
    seen_at: Annotated[Floats, SECTORS]
    """The tick at which it last looked in each direction."""
    needs: Annotated[Floats, SECTORS + 1]
    """Room for `looking`."""
