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
    receiver: int = NOBODY
    """Of the kick that it is making."""


class Tactics(Record):
    """How a side plays off the ball. These are the base team's."""

    push: float = 3.0
    """Metres by which everyone stands further up the pitch."""
    width: float = 0.86
    second_presser: bool = True
    marking: float = 7.5
    """How far, in metres, a player leaves its place to mark."""
    danger: float = 24.0
    """Within this of its goal, a defender leaves the line to do so."""
    goal_side: float = 0.7
    ball_side: float = 1.5
    """Like `goal_side`, metres from the one who is marked."""
    tackling: float = 0.88
    """The least probability at which it tackles."""
    tackles_within: float = 24.0
    """Metres from its goal."""
    keeper_out: float = 8.0
    back_line: float = -16.0
    back_slope: float = 0.48
    """The defenders stand at `back_line`, and this share of the ball's way up the pitch."""
    back_gap: float = 2.5
    """And at least so far behind the ball."""
    back_width: float = 19.5
    back_pull: float = 0.36
    """The share of the ball's way across the pitch that they follow."""
    middle_attacking: float = 1.9
    middle_defending: float = -7.0
    middle_pull: float = 0.5
    front_attacking: float = 14.0
    front_defending: float = 2.5
    front_width: float = 21.0
    onside: float = 0.88
    """Metres that it keeps from the offside line."""
