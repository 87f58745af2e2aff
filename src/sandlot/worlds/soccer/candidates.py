"""The full controls: a candidate, and how a player takes one up."""

from enum import IntEnum

from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.records import Record
from sandlot.worlds.soccer.mind import Intent, Mind, Occasion
from sandlot.worlds.soccer.on_the_ball import PATIENCE
from sandlot.worlds.soccer.options import Option

MOST = 22
AS_USUAL = 0
"""Off the ball, the first candidate is to do as the base team would."""
_SUPPORT_TICKS, _DEFENCE_TICKS = 12, 8


class Kind(IntEnum):
    """From `PRESS` on, they are in the order of `Defence`."""

    NONE = -1
    SHOT = 0
    CLEARANCE = 1
    HOLD = 2
    DRIBBLE = 3
    PASS = 4
    USUAL = 5
    RUN = 6
    PRESS = 7
    LUNGE = 8
    BLOCK = 9
    SCREEN = 10
    """Standing in the lane to an opponent."""
    MARK = 11
    FALL_BACK = 12


class Candidate(Record):
    kind: int = Kind.NONE
    order: int
    """An `Attack`, an `Intent` or a `Defence`."""
    other: int = NOBODY
    """The receiver, or the opponent to attend to."""
    place: complex
    """Where the ball would be met; or, off the ball, where the player would go."""
    way: complex
    """The ball's velocity, a dribble's direction, or a run's shift."""
    margin: float
    gain: float


@inline
def adopt(mind: Mind, chosen: Candidate) -> None:
    if mind.occasion == Occasion.ATTACK:
        mind.intent, mind.patience, mind.course = chosen.order, PATIENCE, chosen.way
        mind.meant_for = chosen.other if chosen.order >= Intent.HOLD else NOBODY
        return
    mind.errand_ticks = _SUPPORT_TICKS if mind.occasion == Occasion.SUPPORT else _DEFENCE_TICKS
    if chosen.kind == Kind.RUN:
        mind.errand, mind.shift, mind.spot = mind.occasion, chosen.way, chosen.place
    elif chosen.kind != Kind.USUAL:
        mind.errand, mind.stance, mind.man = mind.occasion, chosen.order, chosen.other


@inline
def staying(place: complex, other: int, way: complex) -> Option:
    """For a candidate that does not move the ball."""
    return Option(way, place, 0.0, 0.0, other, 0)


@kernel
def put(candidate: Candidate, kind: int, order: int, option: Option) -> None:
    candidate.kind, candidate.order, candidate.other = kind, order, option.receiver
    candidate.place, candidate.way = option.place, option.velocity
    candidate.margin, candidate.gain = option.margin, option.gain
