"""All that one tank knows in a duel, and the candidates that it is offered."""

from typing import Annotated

from sandlot.jit.records import Record, Records
from sandlot.worlds.tanks.duel.tracks import Track
from sandlot.worlds.tanks.duel.volleys import REAL_WAVES, Volley
from sandlot.worlds.tanks.duel.waves import Wave

LEGS, AIMS = 5, 27
PATHS = 2 * LEGS
POWERS = (0.0, 0.1, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0)
"""0 holds fire."""


class Path(Record):
    """A way to meet the next wave, and a place from there at which to meet the one after."""

    course: complex
    is_braking: bool
    """Like `course`, in the coming turn."""
    way: float
    effort: float
    """The share of the time for which it drives."""
    low: float
    high: float
    later_low: float
    later_high: float
    distance: float
    room: float
    exposure: float
    """The harm that a blind shot would do at its end, on average."""
    cost: float


class Aim(Record):
    factor: float
    chance: float
    shield: float
    """The harm that its shadows would avert."""
    worth: float


class Power(Record):
    power: float
    chance: float
    """Of winning the round."""
    worth: float


class Tactics(Record):
    """The learner's are fixed, and a sparring partner draws its own."""

    distance: float
    """The one that it tries to keep."""
    legs: int
    """How many of them it works out. With 0, it does not surf."""
    foresight: float
    """The weight of the second wave, beside the first."""
    has_shadows: bool
    probe: float


class Duellist(Record):
    tactics: Tactics
    turn: int
    last_seen: int
    is_alone: bool
    """The enemy is dead."""
    own: Track
    enemy: Track
    outgoing: Volley
    incoming: Volley
    lure: Wave
    """A wave that nobody fired, to give paths an end when there is no other."""
    enemy_change: float
    own_change: float
    """Like `enemy_change`, the energy that this turn's events account for."""
    enemy_power: float
    points: float
    enemy_points: float
    """Like `points`, roughly, in this battle."""

    first: int
    second: int
    """Like `first`, a wave that the paths meet, or `NOBODY`."""
    paths: Annotated[Records[Path], PATHS]
    taken: Path

    powers: Annotated[Records[Power], len(POWERS)]
    chooses_power: bool
    power: float

    aims: Annotated[Records[Aim], AIMS]
    chooses_aim: bool
    is_armed: bool
    """It aimed in the last turn."""
    fires: bool
    run_on: float
    run_back: float
    halt: float
    """Like the two before, the factor at which that would leave the enemy."""
    habit: float
    """The mean of its latest factors, at which the gun waits."""
    offered: Annotated[Records[Aim], REAL_WAVES * AIMS]
    """The aims of each of its waves, which hindsight reviews."""
