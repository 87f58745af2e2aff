"""What a player keeps in mind, and the choices that its seat can make."""

from enum import IntEnum

from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.records import Record


class Attack(IntEnum):
    FAST_DRIBBLE = 0
    SLOW_DRIBBLE = 1
    PASS_OR_HOLD = 2
    PASS_OR_CLEAR = 3
    CUT_BACK_OR_HOLD = 4
    SHOOT = 5


class Defence(IntEnum):
    PRESS = 0
    PRESS_AND_LUNGE = 1
    CONTAIN = 2
    BLOCK_PASS = 3
    MARK = 4
    HOLD_POSITION = 5


class Occasion(IntEnum):
    NONE = 0
    ATTACK = 1
    DEFENCE = 2


class Line(IntEnum):
    FORWARD = 0
    MIDFIELD = 1
    DEFENCE = 2
    GOAL = 3


class Mind(Record):
    line: int
    lane: float
    """Its place across the pitch, from -1 to 1."""
    spot: complex
    """Where it wants to be."""
    ticks: int
    occasion: int
    """What its seat is being asked to decide."""
    intent: int = NOBODY
    patience: int
    """Ticks left to carry out the `intent`."""
    dashes: int
    """Left to make after a dribbling kick."""
    stance: int
    stance_ticks: int


class Tactics(Record):
    """How a side plays off the ball. These are the base team's."""

    push: float = 3.3
    """Metres by which everyone stands further up the pitch."""
    width: float = 0.85
    marking: float = 2.5
    """How far, in metres, a player leaves its place to mark."""
    second_presser: bool = True
