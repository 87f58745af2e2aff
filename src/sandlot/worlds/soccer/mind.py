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
    dashes: int
    """Left to make after a dribbling kick."""
    stance: int
    stance_ticks: int
    marks: int = NOBODY
    receiver: int = NOBODY
    """Of the kick that it is making."""


class Tactics(Record):
    """How a side plays off the ball. These are the base team's."""

    push: float = 3.0
    """Metres by which everyone stands further up the pitch."""
    width: float = 0.86
    helps_within: float = 55.0
    helps_aside: float = 30.7
    """A second player blocks a ball that is so near to its goal, and to the long axis."""
    marking: float = 12.9
    """How far, in metres, a player leaves its place to mark."""
    danger: float = 22.8
    """Within this of its goal, a defender leaves the line to do so."""
    trap: float = 2.1
    """Elsewhere it holds the line until its opponent is so far behind it."""
    goal_side: float = 1.17
    ball_side: float = 2.2
    """Like `goal_side`, metres from the one who is marked."""
    tackling: float = 0.7
    """The least probability at which it tackles."""
    tackles_within: float = 24.7
    """Metres from its goal."""
    fouls_beyond: float = 30.0
    """Nearer to its goal, a free kick is too dangerous."""
    keeper_out: float = 9.5
    back_line: float = -10.1
    back_slope: float = 0.53
    """The defenders stand at `back_line`, and this share of the ball's way up the pitch."""
    back_gap: float = 1.37
    """And at least so far behind the ball."""
    back_width: float = 19.3
    back_pull: float = 0.38
    """The share of the ball's way across the pitch that they follow."""
    back_narrowing: float = 8.9
    """Metres by which they close up near the goal."""
    back_lowest: float = -43.8
    middle_attacking: float = 2.4
    middle_defending: float = -6.3
    middle_pull: float = 0.71
    middle_slope: float = 0.64
    middle_width: float = 16.2
    middle_highest: float = 31.8
    holding: float = 3.0
    """Metres by which the central midfielder stands behind the others."""
    front_attacking: float = 11.5
    front_defending: float = 3.7
    front_width: float = 17.8
    front_narrowing: float = 9.8
    front_pull: float = 0.54
    onside: float = 0.39
    """Metres that it keeps from the offside line."""
