"""What it is worth to a side to have the ball in a place, in metres up the pitch."""

from sandlot.engines.rcss.areas import HALF_LENGTH, attack
from sandlot.jit.decorators import kernel, routine
from sandlot.maths.geometry import clamp, length, scaled, square, with_length
from sandlot.worlds.football.margins import SAFEST
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.margins import margin_of

BEST_PLACE = 41.6
"""On the long axis. Nearer to the goal line, the goalkeeper covers too much."""
SURE_SHOT = 6.1
_DEEPEST, _SHOOTS_WITHIN, _DANGER_WITHIN = 47.4, 21.0, 26.0
_USUAL_SHOT_SPEED = 2.6
_CLOSING = 0.27
"""The cycles of a shot's margin that the opponents take back in each cycle before it."""


@kernel
def worth(known: Snapshot, place: complex) -> float:
    own = scaled(place, attack(known.players[known.me].side))
    if own.real < 0.0:
        return own.real - 1.25 * max(0.0, _DANGER_WITHIN - length(own + HALF_LENGTH))
    distance = length(own - BEST_PLACE)
    nearness = 1.88 * max(0.0, 36.0 - distance) + 0.77 * max(0.0, 16.0 - distance)
    return min(own.real, _DEEPEST) + nearness


@kernel
def is_in_range(known: Snapshot, place: complex) -> bool:
    return square(place - attack(known.players[known.me].side) * HALF_LENGTH) < _SHOOTS_WITHIN**2


@kernel
def shooting_worth(known: Snapshot, place: complex, wait: float) -> float:
    """What it adds, up to `SURE_SHOT`, that a shot from there in `wait` cycles may score."""
    margin = shot_margin_from(known, place)
    return SURE_SHOT * clamp((margin - _CLOSING * wait + 4.2) / 3.0, 0.0, 1.0)


@routine
def shot_margin_from(known: Snapshot, place: complex) -> float:
    goal, margin = attack(known.players[known.me].side) * HALF_LENGTH, -SAFEST
    for y in (-6.0, 6.0):
        path = complex(goal, y) - place
        if abs(path.real) > 0.2 * abs(path.imag):
            velocity = with_length(path, _USUAL_SHOT_SPEED)
            margin = max(margin, margin_of(known, place, velocity, length(path), margin))
    return margin
