"""How the ball and the players move in one cycle, goal posts included."""

import math

from sandlot.engines.rcss.areas import HALF_LENGTH, POST_RADIUS
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import Body, Footballer
from sandlot.jit.decorators import kernel
from sandlot.maths.geometry import capped, dot, length, scaled, square, with_length
from sandlot.maths.streams import Stream, direction, uniform

_POST_X = HALF_LENGTH - POST_RADIUS


@kernel
def noise(stream: Stream, most: float) -> complex:
    """A vector whose length is uniform up to `most`: denser at the centre than over a disc."""
    return scaled(direction(stream), most * uniform(stream)) if most != 0.0 else 0j


@kernel
def move_ball(parameters: Parameters, ball: Body, stream: Stream) -> None:
    _accelerate(ball, parameters.ball_accel_max, parameters.ball_speed_max)
    ball.velocity += noise(stream, parameters.ball_rand * length(ball.velocity))
    _travel(parameters, ball, parameters.ball_size)
    ball.velocity = scaled(ball.velocity, parameters.ball_decay)


@kernel
def move_player(parameters: Parameters, player: Footballer, stream: Stream) -> None:
    _accelerate(player, parameters.player_accel_max, parameters.player_speed_max)
    player.velocity += noise(stream, parameters.player_rand * length(player.velocity))
    _travel(parameters, player, parameters.player_size)
    player.velocity = scaled(player.velocity, player.type.player_decay)


@kernel
def _accelerate(body: Body, most_acceleration: float, most_speed: float) -> None:
    if body.acceleration != 0j:  # a coasting body is never capped
        pushed = body.velocity + capped(body.acceleration, most_acceleration)
        body.velocity, body.acceleration = capped(pushed, most_speed), 0j


@kernel
def _travel(parameters: Parameters, body: Body, size: float) -> None:
    start, path = body.position, body.velocity
    radius = POST_RADIUS + size
    if abs(start.real) + abs(path.real) + radius < _POST_X:
        body.position = start + path
        return
    post_y = parameters.goal_width / 2.0 + POST_RADIUS
    post = complex(math.copysign(_POST_X, start.real), math.copysign(post_y, start.imag))
    if square(start - post) < radius * radius:
        start = post + with_length(start - post, radius)
        path = _mirrored(path, start - post)
    share = _share_before_hit(start - post, path, radius)
    if share < 1.0:
        start += path * share
        path = _mirrored(path, start - post)
        body.position = start + path * (1.0 - share)
    else:
        body.position = start + path
    body.velocity = path


@kernel
def _share_before_hit(start: complex, path: complex, radius: float) -> float:
    """How much of `path` is travelled before it meets a circle round the origin; 1 or more: all."""
    closing = -dot(start, path)
    discriminant = closing * closing - square(path) * (square(start) - radius * radius)
    if closing <= 0.0 or discriminant < 0.0:
        return 1.0
    return (closing - math.sqrt(discriminant)) / square(path)


@kernel
def _mirrored(vector: complex, normal: complex) -> complex:
    return vector - normal * (2.0 * dot(vector, normal) / square(normal))
