"""The paper's six states, and continuous features. All are in the side's own frame."""

import math
from typing import Annotated, NamedTuple

from sandlot.core.spaces import Feature, features_of
from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, attack
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.fields import write
from sandlot.jit.records import Floats
from sandlot.maths.geometry import clamp, dot, length, with_length
from sandlot.worlds.football.margins import SAFEST
from sandlot.worlds.football.snapshot import Snapshot, nearest
from sandlot.worlds.soccer.defending import tackle_probability
from sandlot.worlds.soccer.dribbling import best_dribble
from sandlot.worlds.soccer.mind import Attack, Mind, Occasion
from sandlot.worlds.soccer.options import Option, best_shot
from sandlot.worlds.soccer.passing import Wanted, best_pass
from sandlot.worlds.soccer.reading import Reading

ZONES = ("build-up", "wing", "centre")
STATES = tuple(f"{zone}, {pressure}" for zone in ZONES for pressure in ("pressed", "free"))

_ATTACK_FROM, _CENTRE_WITHIN, _PRESSED_WITHIN = 30.0, 14.0, 4.0
_FAR, _MOST_GAIN = 20.0, 50.0


def _option(name: str) -> tuple[Feature, Feature]:
    margin = Feature(f"{name}: margin", "ticks", -SAFEST, SAFEST, 2.0)
    return margin, Feature(f"{name}: gain", "m", -_MOST_GAIN, _MOST_GAIN, 10.0)


class Observation(NamedTuple):
    defending: Annotated[bool, Feature("defending", "0 or 1", 0, 1, 0.5)]
    ball_x: Annotated[float, Feature("ball x", "m", -HALF_LENGTH, HALF_LENGTH, 12.0)]
    ball_aside: Annotated[float, Feature("ball from the long axis", "m", 0, HALF_WIDTH, 10.0)]
    ball_to_goal: Annotated[float, Feature("ball to the goal", "m", 0, 60, 6.0)]
    ball_speed: Annotated[float, Feature("ball's speed", "m a tick", 0, 3, 1.0)]
    facing_goal: Annotated[float, Feature("facing the goal", "cosine", -1, 1, 0.7)]
    stamina: Annotated[float, Feature("stamina", "share", 0, 1, 0.3)]
    own_distance: Annotated[float, Feature("own distance to the ball", "m", 0, _FAR, 3.0)]
    own_depth: Annotated[float, Feature("own depth less the ball's", "m", -_FAR, _FAR, 5.0)]
    rival_distance: Annotated[float, Feature("nearest opponent to the ball", "m", 0, _FAR, 2.0)]
    rival_depth: Annotated[
        float, Feature("that opponent's depth less the ball's", "m", -_FAR, _FAR, 4.0)
    ]
    goalie_distance: Annotated[float, Feature("goalkeeper to the ball", "m", 0, 2 * _FAR, 6.0)]
    offside_room: Annotated[float, Feature("offside line beyond the ball", "m", 0, 2 * _FAR, 8.0)]
    rivals_beyond: Annotated[int, Feature("opponents beyond the ball", "count", 0, 11, 2.0)]
    mates_behind: Annotated[int, Feature("team-mates behind the ball", "count", 0, 11, 2.0)]
    is_first: Annotated[bool, Feature("first of its side to the ball", "0 or 1", 0, 1, 0.5)]
    tackle: Annotated[float, Feature("chance of a tackle", "share", 0, 1, 0.3)]
    shot_margin: Annotated[float, Feature("shot: margin", "ticks", -SAFEST, SAFEST, 1.5)]
    fast_dribble: Annotated[tuple[float, float], *_option("fast dribble")]
    slow_dribble: Annotated[tuple[float, float], *_option("slow dribble")]
    safe_pass: Annotated[tuple[float, float], *_option("safe pass")]
    forward_pass: Annotated[tuple[float, float], *_option("forward pass")]
    cut_back: Annotated[tuple[float, float], *_option("cut-back")]


FEATURES = features_of(Observation)


@inline
def table_state(known: Snapshot, mind: Mind) -> int:
    """On the ball: its zone, and whether it is pressed. Defending: those of the opponent on it."""
    me, ball = known.players[known.me], known.ball.position
    defending = mind.occasion == Occasion.DEFENCE
    depth = attack(me.side) * ball.real * (-1.0 if defending else 1.0)
    zone = 0 if depth < _ATTACK_FROM else 1 if abs(ball.imag) > _CENTRE_WITHIN else 2
    presser = me if defending else known.players[nearest(known, 1 - me.side, me.position)]
    free = length(presser.position - (ball if defending else me.position)) > _PRESSED_WITHIN
    return len(STATES) * int(defending) + 2 * zone + int(free)


@inline
def sense(known: Snapshot, reading: Reading, mind: Mind, features: Floats) -> None:
    me, defending = known.players[known.me], mind.occasion == Occasion.DEFENCE
    forward = attack(me.side)
    ball, own = forward * known.ball.position, forward * me.position
    rival = forward * known.players[nearest(known, 1 - me.side, known.ball.position)].position
    goalie, beyond, behind = 2.0 * _FAR, 0, 0
    for player in known.players:
        depth = forward * player.position.real - ball.real
        beyond += player.side != me.side and depth > 0.0
        behind += player.side == me.side and depth < 0.0
        if player.goalie and player.side != me.side:
            goalie = min(goalie, length(player.position - known.ball.position))
    observation = Observation(
        defending=defending,
        ball_x=clamp(ball.real, -HALF_LENGTH, HALF_LENGTH),
        ball_aside=min(abs(ball.imag), HALF_WIDTH),
        ball_to_goal=min(length(HALF_LENGTH - ball), 60.0),
        ball_speed=min(length(known.ball.velocity), 3.0),
        facing_goal=dot(forward * me.facing, with_length(HALF_LENGTH - own, 1.0)),
        stamina=clamp(me.stamina / known.parameters.stamina_max, 0.0, 1.0),
        own_distance=min(length(own - ball), _FAR),
        own_depth=clamp((own - ball).real, -_FAR, _FAR),
        rival_distance=min(length(rival - ball), _FAR),
        rival_depth=clamp((rival - ball).real, -_FAR, _FAR),
        goalie_distance=goalie,
        offside_room=clamp(reading.ours.offside - ball.real, 0.0, 2.0 * _FAR),
        rivals_beyond=beyond,
        mates_behind=behind,
        is_first=reading.ours.first == known.me,
        tackle=tackle_probability(known, False),
        shot_margin=_prospect(known, reading, mind, Attack.SHOOT.value)[0],
        fast_dribble=_prospect(known, reading, mind, Attack.FAST_DRIBBLE.value),
        slow_dribble=_prospect(known, reading, mind, Attack.SLOW_DRIBBLE.value),
        safe_pass=_prospect(known, reading, mind, Attack.PASS_OR_HOLD.value),
        forward_pass=_prospect(known, reading, mind, Attack.PASS_OR_CLEAR.value),
        cut_back=_prospect(known, reading, mind, Attack.CUT_BACK_OR_HOLD.value),
    )
    write(observation, features)


@kernel
def _prospect(known: Snapshot, reading: Reading, mind: Mind, action: int) -> tuple[float, float]:
    """An option's margin and gain. Only a player who is choosing on the ball has any."""
    if mind.occasion != Occasion.ATTACK:
        return -SAFEST, 0.0
    option = option_for(known, reading, action, -math.inf)
    return option.margin, clamp(option.gain, -_MOST_GAIN, _MOST_GAIN)


@kernel
def option_for(known: Snapshot, reading: Reading, action: int, least_gain: float) -> Option:
    if action == Attack.SHOOT:
        return best_shot(known)
    if action > Attack.SLOW_DRIBBLE:
        return best_pass(known, Wanted(action, reading.ours.offside, False, least_gain, NOBODY))
    return best_dribble(known, action == Attack.FAST_DRIBBLE)
