"""Kicks of several touches. The first ones put the ball where the last can be hardest."""

import numpy as np

from sandlot.engines.rcss.parameters import contact
from sandlot.engines.rcss.pitch import reach
from sandlot.jit.decorators import kernel, routine
from sandlot.maths.geometry import length, scaled, square
from sandlot.worlds.football.kicking import hardest_kick, hardest_push
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.teams import opponents

_ANGLES = np.arange(-150.0, 181.0, 30.0)
_WAYS = np.exp(1j * np.radians(_ANGLES))
_GAPS = np.array([0.27, 0.65])
"""Shares of the way from touching the ball to full reach."""
_THREAT = 0.6
"""Metres beyond its reach, from which an opponent may step up or tackle."""


@routine
def set_up(known: Snapshot, aim: complex) -> tuple[complex, float]:
    """A velocity for this touch, and the speed along `aim` that the next could then give.

    The speed is 0 if every place is open to an opponent.
    """
    parameters, me, ball = known.parameters, known.players[known.me], known.ball
    most, best, highest = hardest_push(known), 0j, 0.0
    for gap in _GAPS:
        distance = contact(parameters) + gap * me.type.kickable_margin
        for way in range(len(_WAYS)):
            place = me.position + me.velocity + scaled(me.facing * _WAYS[way], distance)
            velocity, loss = place - ball.position, 0.25 * (abs(_ANGLES[way]) / 180.0 + gap)
            push = parameters.kick_power_rate * parameters.maxpower * (1.0 - loss)
            speed = hardest_kick(aim, scaled(velocity, parameters.ball_decay), push)
            speed = min(speed, parameters.ball_speed_max) - 0.1 * gap * length(velocity)
            is_possible = square(velocity - ball.velocity) <= most * most
            if speed > highest and is_possible and not _is_threatened(known, place):
                best, highest = velocity, speed
    return best, highest


@kernel
def _is_threatened(known: Snapshot, place: complex) -> bool:
    for other in opponents(known):
        if (
            square(other.position + other.velocity - place)
            < (reach(known.parameters, other) + _THREAT) ** 2
        ):
            return other.frozen == 0
    return False
