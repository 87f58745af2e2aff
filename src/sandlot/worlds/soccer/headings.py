"""What a reward matrix or a Q-table may call soccer's states and actions."""

from sandlot.worlds.soccer import senses

STATES = tuple(
    f"{name}/{name.replace('centre', 'center').replace('-', '')}" for name in senses.STATES
)
DEFENDING_STATES = tuple(f"defending, {name}" for name in senses.STATES)
ACTIONS = (
    "fast dribble",
    "slow dribble",
    "safe pass/pass or hold",
    "forward pass/pass or clear",
    "pass back/cut back or hold/cutback",
    "shoot/shot",
)
