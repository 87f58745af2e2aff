"""A player's belief about the ball: a Kalman filter, which starts afresh at each kick."""

import math

from sandlot.engines.rcss.collisions import REBOUND
from sandlot.engines.rcss.percepts import DISTANCE_NOISE, Sighting
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import capped, scaled, seen_from, square, unit
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.football.viewer import Viewer

_ANGLE_NOISE = 0.006
"""Radians: a direction is rounded to a degree, and the viewer's own heading is not exact."""
_SURPRISE = 12.0
"""A squared error of so many variances means that something unseen has happened."""
_HEARD_PLACE, _HEARD_SPEED = 0.15**2, 0.05**2


@kernel
def roll_ball(known: Snapshot, viewer: Viewer, may_be_kicked: bool) -> None:
    ball, decay = known.ball, known.parameters.ball_decay
    speed = viewer.speed_variance + 0.02**2 * square(ball.velocity) + 0.01**2 + 0.6 * may_be_kicked
    viewer.place_variance += 2.0 * viewer.covariance + speed + 0.015**2
    viewer.covariance, viewer.speed_variance = decay * (viewer.covariance + speed), decay**2 * speed
    ball.position += ball.velocity
    ball.velocity, ball.age = scaled(ball.velocity, decay), ball.age + 1


@kernel
def bounce(known: Snapshot, viewer: Viewer) -> None:
    """It has been put back as well, which would pass for a kick."""
    known.ball.velocity = scaled(known.ball.velocity, REBOUND)
    viewer.place_variance, viewer.covariance, viewer.speed_variance = 1.0, 0.0, 0.03**2


@kernel
def unsettle(viewer: Viewer, cycles: int) -> None:
    """As if it had been kicked at some time in so many cycles."""
    viewer.place_variance += 1.0 * cycles**2
    viewer.covariance += 0.9 * cycles
    viewer.speed_variance += 1.0


@kernel
def see_ball(known: Snapshot, viewer: Viewer, face: complex, it: Sighting) -> None:
    """Sight is keener across its line than along it, so each axis has its own gain."""
    me, ball, line = known.players[known.me], known.ball, face * unit(it.direction)
    along = (DISTANCE_NOISE * it.distance) ** 2 + (0.01 if viewer.is_gaussian else 0.03) ** 2
    across = (_ANGLE_NOISE * it.distance) ** 2 + 0.01**2
    error = it.distance - seen_from(line, ball.position - me.position)
    prior = viewer.place_variance
    if error.real**2 / (prior + along) + error.imag**2 / (prior + across) > _SURPRISE:
        unsettle(viewer, min(max(ball.age, 1), 20))
        if square(error) > _SURPRISE * (viewer.place_variance + along):  # the referee has moved it
            viewer.place_variance, viewer.covariance = square(error) * _SURPRISE, 0.0
    place, both = viewer.place_variance, viewer.covariance
    shares = complex(error.real / (place + along), error.imag / (place + across))
    ball.position += line * scaled(shares, place)
    ball.velocity += line * scaled(shares, both)
    kept = along / (place + along)
    viewer.speed_variance = max(viewer.speed_variance - both * both / (place + along), 0.0)
    viewer.place_variance, viewer.covariance = kept * place, kept * both
    if it.has_rates:
        _see_rates(known, viewer, line, it)
    ball.velocity = capped(ball.velocity, known.parameters.ball_speed_max)
    ball.age = ball.doubts = 0


@kernel
def _see_rates(known: Snapshot, viewer: Viewer, line: complex, it: Sighting) -> None:
    ball = known.ball
    seen = complex(it.distance_change, math.radians(it.direction_change) * it.distance)
    error = seen - seen_from(line, ball.velocity - known.players[known.me].velocity)
    blur = DISTANCE_NOISE**2 * square(seen) + 0.01**2
    along = blur + (0.0 if viewer.is_gaussian else 0.006 * it.distance) ** 2
    across = blur + (0.0005 * it.distance) ** 2
    speed = viewer.speed_variance
    if error.real**2 / (speed + along) + error.imag**2 / (speed + across) > _SURPRISE:
        speed += 1.0
    shares = complex(error.real / (speed + along), error.imag / (speed + across))
    ball.velocity += line * scaled(shares, speed)
    kept = along / (speed + along)
    viewer.covariance, viewer.speed_variance = kept * viewer.covariance, kept * speed


@kernel
def hear_ball(known: Snapshot, viewer: Viewer, position: complex, velocity: complex) -> None:
    """Of the last cycle, from a team-mate near it. What is known better is kept."""
    ball, place = known.ball, position + velocity
    if viewer.place_variance > _HEARD_PLACE or square(place - ball.position) > 1.0:
        ball.position, ball.velocity = place, scaled(velocity, known.parameters.ball_decay)
        viewer.place_variance, viewer.speed_variance = _HEARD_PLACE, _HEARD_SPEED
        viewer.covariance = _HEARD_SPEED
    ball.age, ball.doubts = 1, 0
