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


class Intent(IntEnum):
    """What the full controls add to `Attack`."""

    HOLD = 6
    DRIBBLE_ON_COURSE = 7
    PASS_TO_FEET = 8
    PASS_AHEAD = 9
    PASS_THROUGH = 10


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
    SUPPORT = 3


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
    home: complex
    """Its place in the formation."""
    shift: complex
    """From there to open space, in attack."""
    alert: int
    """Ticks for which it still defends: from afar, the ball often only seems won."""
    pace: float
    """The power with which it may run on without a thought; or -1, if it may not."""
    ball_end: complex
    """Where the ball would have stopped, when it last read the game."""
    ticks: int
    occasion: int
    """What its seat is being asked to decide."""
    intent: int = NOBODY
    patience: int
    """Ticks left to carry out the `intent`."""
    meant_for: int = NOBODY
    """The receiver of the pass that it is setting up."""
    course: complex
    """Of a dribble whose direction was chosen."""
    dashes: int
    """Left to make after a dribbling kick."""
    stance: int
    stance_ticks: int
    errand: int
    """The occasion on which it chose, off the ball, otherwise than usual."""
    errand_ticks: int
    """Until it is asked again."""
    man: int = NOBODY
    """Whom that errand is about."""
    marks: int = NOBODY
    receiver: int = NOBODY
    """Of the kick that it is making."""
