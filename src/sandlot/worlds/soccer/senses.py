"""The paper's six states, and continuous features. All are in the side's own frame."""

from sandlot.core.world import Feature
from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, attack
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.records import Floats
from sandlot.maths.geometry import clamp, dot, length, with_length
from sandlot.worlds.football.snapshot import Snapshot, nearest
from sandlot.worlds.soccer import options
from sandlot.worlds.soccer.margins import SAFEST
from sandlot.worlds.soccer.mind import Attack, Mind, Occasion
from sandlot.worlds.soccer.off_the_ball import tackle_probability
from sandlot.worlds.soccer.options import Option
from sandlot.worlds.soccer.reading import Reading

ZONES = ("build-up", "wing", "centre")
STATES = tuple(f"{zone}, {pressure}" for zone in ZONES for pressure in ("pressed", "free"))

_ATTACK_FROM, _CENTRE_WITHIN, _PRESSED_WITHIN = 30.0, 14.0, 4.0
_FAR, _MOST_GAIN = 20.0, 50.0
_OPTIONS = ("fast dribble", "slow dribble", "safe pass", "forward pass", "cut-back")

FEATURES = (
    Feature("defending", "0 or 1", 0, 1, 0.5),
    Feature("ball x", "m", -HALF_LENGTH, HALF_LENGTH, 12.0),
    Feature("ball from the long axis", "m", 0, HALF_WIDTH, 10.0),
    Feature("ball to the goal", "m", 0, 60, 6.0),
    Feature("ball's speed", "m a tick", 0, 3, 1.0),
    Feature("facing the goal", "cosine", -1, 1, 0.7),
    Feature("stamina", "share", 0, 1, 0.3),
    Feature("own distance to the ball", "m", 0, _FAR, 3.0),
    Feature("own depth less the ball's", "m", -_FAR, _FAR, 5.0),
    Feature("nearest opponent to the ball", "m", 0, _FAR, 2.0),
    Feature("that opponent's depth less the ball's", "m", -_FAR, _FAR, 4.0),
    Feature("goalkeeper to the ball", "m", 0, 2 * _FAR, 6.0),
    Feature("offside line beyond the ball", "m", 0, 2 * _FAR, 8.0),
    Feature("opponents beyond the ball", "count", 0, 11, 2.0),
    Feature("team-mates behind the ball", "count", 0, 11, 2.0),
    Feature("first of its side to the ball", "0 or 1", 0, 1, 0.5),
    Feature("chance of a tackle", "share", 0, 1, 0.3),
    Feature("shot: margin", "ticks", -SAFEST, SAFEST, 1.5),
    *(
        feature
        for name in _OPTIONS
        for feature in (
            Feature(f"{name}: margin", "ticks", -SAFEST, SAFEST, 2.0),
            Feature(f"{name}: gain", "m", -_MOST_GAIN, _MOST_GAIN, 10.0),
        )
    ),
)
_FIRST_OPTION = len(FEATURES) - 2 * len(_OPTIONS)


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
    features[0], features[1] = defending, clamp(ball.real, -HALF_LENGTH, HALF_LENGTH)
    features[2] = min(abs(ball.imag), HALF_WIDTH)
    features[3] = min(length(HALF_LENGTH - ball), 60.0)
    features[4] = min(length(known.ball.velocity), 3.0)
    features[5] = dot(forward * me.facing, with_length(HALF_LENGTH - own, 1.0))
    features[6] = clamp(me.stamina / known.parameters.stamina_max, 0.0, 1.0)
    features[7], features[8] = min(length(own - ball), _FAR), clamp((own - ball).real, -_FAR, _FAR)
    features[9] = min(length(rival - ball), _FAR)
    features[10], features[11] = clamp((rival - ball).real, -_FAR, _FAR), goalie
    features[12] = clamp(reading.ours.offside - ball.real, 0.0, 2.0 * _FAR)
    features[13], features[14], features[15] = beyond, behind, reading.ours.first == known.me
    features[16] = tackle_probability(known)
    features[17] = -SAFEST if defending else options.best_shot(known).margin
    for action in range(len(_OPTIONS)):
        option = Option(0j, -SAFEST, 0.0) if defending else option_for(known, reading, action)
        features[_FIRST_OPTION + 2 * action] = option.margin
        features[_FIRST_OPTION + 2 * action + 1] = clamp(option.gain, -_MOST_GAIN, _MOST_GAIN)


@kernel
def option_for(known: Snapshot, reading: Reading, action: int) -> Option:
    if action == Attack.SHOOT:
        return options.best_shot(known)
    if action > Attack.SLOW_DRIBBLE:
        return options.best_pass(known, reading.ours.offside, action, False)
    fast = action == Attack.FAST_DRIBBLE
    return options.best_dribble(known, options.FAST_DASHES if fast else options.SLOW_DASHES)
