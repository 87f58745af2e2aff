"""What the server tells a player in a cycle, and what a player may ask of its head."""

from enum import IntEnum
from typing import Annotated

from sandlot.engines.rcss.flags import FLAGS
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import kernel
from sandlot.jit.records import Record, Records

FELT_WITHIN = 3.0
"""Things this near are sensed outside the view too, with no names and no rates."""
MOST_PLAYERS = 22
NECK = 90.0
DISTANCE_NOISE, FLAG_NOISE = 0.025, 0.0025
"""With Gaussian sight, standard deviations as shares of the distance."""
SILENCE = 0


class Width(IntEnum):
    """Of the view. It is also the cycles from one look to the next."""

    NARROW = 1
    NORMAL = 2
    WIDE = 3


class Mark(IntEnum):
    NONE = 0
    TACKLING = 1
    KICKED = 2


class Gesture(Record):
    """The commands that go beside a body command. The server keeps `width` and `attention`."""

    neck_turn: float
    width: int = Width.NARROW
    attention: int = NOBODY
    """The team-mate whom it hears first."""
    message: int
    """Ten letters of 74, as one number; or `SILENCE`."""


class FlagSighting(Record):
    place: complex
    distance: float
    direction: float
    """Like every direction here, in degrees from where the face points."""


class Sighting(Record):
    """Of the ball or a player."""

    distance: float
    direction: float
    has_rates: bool
    goalie: bool
    distance_change: float
    direction_change: float
    body: float
    side: int
    who: int
    """Like `side`, `NOBODY` if it cannot be told."""
    mark: int


class Percept(Record):
    is_given: bool
    """It has been written from outside, so the simulator leaves it as it is, once."""
    felt: bool
    """There was a `sense_body`, from which the next eight come."""
    stamina: float
    effort: float
    speed: float
    direction: float
    neck: float
    frozen: int
    cards: int
    bumped: bool
    """The ball bounced off it."""

    cycle: int
    mode: int
    side: int
    steps: int
    holder: int
    """Like the four before, as in `Play`, and from the referee's calls."""

    message: int
    speaker: int

    looked: bool
    sees_ball: bool
    ball: Sighting
    player_count: int
    flag_count: int
    players: Annotated[Records[Sighting], MOST_PLAYERS]
    landmarks: Annotated[Records[FlagSighting], FLAGS]


@kernel
def half_view(parameters: Parameters, width: int) -> float:
    return min(parameters.visible_angle * width / 3.0, 180.0)
