"""Carries out the six actions of the player with the ball."""

from sandlot.engines.rcss.commands import Command
from sandlot.engines.rcss.parameters import contact, reach
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import dot, length
from sandlot.worlds.football.kicking import hardest_kick, hold_ball, kick_towards, tap
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot, nearest
from sandlot.worlds.soccer import options
from sandlot.worlds.soccer.mind import Attack, Mind

PATIENCE = 3
_ALIGNED = 0.94
_HOLD_MARGIN, _SET_UP_MARGIN = 0.6, 0.2
_HARD_ENOUGH = 0.88


@inline
def carry_out(known: Snapshot, mind: Mind, offside: float) -> Command:
    """One tick of the `intent`, which ends with the kick that it was for."""
    intent = mind.intent
    mind.patience -= 1
    if intent <= Attack.SLOW_DRIBBLE:
        dashes = options.FAST_DASHES if intent == Attack.FAST_DRIBBLE else options.SLOW_DASHES
        command = _dribble(known, mind, dashes)
    else:
        command = _release(known, mind, _kick_for(known, intent, offside))
    mind.intent = mind.intent if mind.patience > 0 else NOBODY
    return command


@kernel
def _kick_for(known: Snapshot, intent: int, offside: float) -> complex:
    if intent == Attack.SHOOT:
        return options.best_shot(known).velocity
    velocity = options.best_pass(known, offside, intent, False).velocity
    if velocity == 0j and intent == Attack.PASS_OR_CLEAR:
        return options.best_clearance(known).velocity
    return velocity


@kernel
def _release(known: Snapshot, mind: Mind, velocity: complex) -> Command:
    """Kick, if that can be done hard enough; else set the ball up first."""
    if velocity == 0j:
        mind.patience = 0
        return hold_ball(known, _HOLD_MARGIN)
    opponent = known.players[nearest(known, 1 - known.players[known.me].side, known.ball.position)]
    hurried = length(opponent.position - known.ball.position) < 1.8
    wanted = length(velocity) * _HARD_ENOUGH * (0.7 if hurried else 1.0)
    if mind.patience == 0 or hardest_kick(known, velocity) >= wanted:
        mind.patience = 0
        return kick_towards(known, velocity)
    return tap(known, known.players[known.me].facing, _SET_UP_MARGIN)


@kernel
def _dribble(known: Snapshot, mind: Mind, dashes: int) -> Command:
    parameters, me, ball = known.parameters, known.players[known.me], known.ball
    course, coasted = options.best_dribble(known, dashes).velocity, me.position + me.velocity
    if dot(course, me.facing) < _ALIGNED:
        if length(ball.position + ball.velocity - coasted) < 0.9 * reach(parameters):
            return turn_towards(parameters, me, coasted + course)
        return tap(known, course, 0.4)
    decay, pace = parameters.player_decay, 100.0 * parameters.dash_power_rate * me.effort
    run = pace / (1.0 - decay) * (dashes - decay * (1.0 - decay**dashes) / (1.0 - decay))
    end = me.position + me.velocity * (1.0 / (1.0 - decay)) + me.facing * (run + 0.6)
    rolled = (1.0 - parameters.ball_decay ** (dashes + 1)) / (1.0 - parameters.ball_decay)
    velocity = (end - ball.position) * (1.0 / rolled)
    if length(ball.position + velocity - coasted) < contact(parameters) + 0.1:
        return tap(known, me.facing, 0.4)
    mind.patience, mind.dashes = 0, dashes
    return kick_towards(known, velocity)


@kernel
def put_into_play(known: Snapshot, offside: float, leaves_area: bool) -> Command:
    """One kick, since the taker of a restart may not run after the ball."""
    velocity = options.best_pass(known, offside, Attack.PASS_OR_HOLD.value, leaves_area).velocity
    return kick_towards(known, velocity or options.best_clearance(known).velocity)
