"""How a side plays off the ball."""

from sandlot.jit.records import Record


class Tactics(Record):
    """The defaults are the base team's."""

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
    keeper_least_out: float = 0.8
    """Metres from its line, for a ball in the middle and for one on the wing."""
    keeper_lean: float = 0.0
    """The share of the ball's way across the pitch by which it favours the near post."""
    keeper_facing: float = 1.0
    """If negative, it stands facing the far post, and so is quicker to a shot there."""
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
