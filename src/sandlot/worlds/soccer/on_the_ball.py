"""Carries out the choice of the player with the ball."""

import math

from sandlot.engines.rcss.commands import Command
from sandlot.engines.rcss.parameters import contact
from sandlot.engines.rcss.pitch import NOBODY, reach
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.geometry import dot, length, with_length
from sandlot.worlds.football.kicking import hardest_kick, hardest_push, hold_ball, kick_towards, tap
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.dribbling import ALIGNED, best_dribble, dribble_on
from sandlot.worlds.soccer.mind import Attack, Intent, Mind
from sandlot.worlds.soccer.options import NO_OPTION, Option, best_clearance, best_shot
from sandlot.worlds.soccer.passing import Wanted, best_pass
from sandlot.worlds.soccer.setting_up import set_up

PATIENCE = 3
_HOLD_MARGIN = 0.6
_HARD_ENOUGH = 0.95


@inline
def carry_out(known: Snapshot, mind: Mind, offside: float) -> Command:
    """One tick of the `intent`, which ends with the kick that it was for."""
    intent = mind.intent
    mind.patience -= 1
    if intent <= Attack.SLOW_DRIBBLE:
        command = _dribble(known, mind, best_dribble(known, intent == Attack.FAST_DRIBBLE))
    elif intent == Intent.DRIBBLE_ON_COURSE:
        command = _dribble(known, mind, dribble_on(known, mind.course))
    else:
        command = _release(known, mind, _kick_for(known, mind, offside))
    mind.intent = mind.intent if mind.patience > 0 else NOBODY
    return command


@kernel
def _kick_for(known: Snapshot, mind: Mind, offside: float) -> Option:
    """Having set the ball up for one receiver, it looks for another only if it must."""
    intent = mind.intent
    if intent == Attack.SHOOT:
        return best_shot(known)
    if intent == Intent.HOLD:
        return NO_OPTION
    option = best_pass(known, Wanted(intent, offside, False, -math.inf, mind.meant_for))
    if option.velocity == 0j and mind.meant_for != NOBODY:
        mind.intent = intent = intent if intent < Intent.HOLD else Attack.PASS_OR_HOLD.value
        option = best_pass(known, Wanted(intent, offside, False, -math.inf, NOBODY))
    mind.meant_for = option.receiver
    if option.velocity == 0j and intent == Attack.PASS_OR_CLEAR:
        return best_clearance(known)
    return option


@kernel
def _release(known: Snapshot, mind: Mind, option: Option) -> Command:
    """Kick, if that can be done hard enough; else set the ball up first, if that helps."""
    if option.velocity == 0j:
        mind.patience = 0
        return hold_ball(known, _HOLD_MARGIN)
    aim = with_length(option.velocity, 1.0)
    at_once = hardest_kick(aim, known.ball.velocity, hardest_push(known))
    if mind.patience > 0 and at_once < _HARD_ENOUGH * length(option.velocity):
        touch, later = set_up(known, aim)
        if later > at_once + 0.1:
            return kick_towards(known, touch)
    mind.patience, mind.receiver = 0, option.receiver
    return kick_towards(known, option.velocity)


@kernel
def _dribble(known: Snapshot, mind: Mind, option: Option) -> Command:
    parameters, me, ball = known.parameters, known.players[known.me], known.ball
    course, dashes, coasted = option.velocity, option.dashes, me.position + me.velocity
    if dot(course, me.facing) < ALIGNED:
        if length(ball.position + ball.velocity - coasted) < 0.9 * reach(parameters, me):
            return turn_towards(me, coasted + course)
        return tap(known, course, 0.4)
    decay, pace = me.type.player_decay, 100.0 * me.type.dash_power_rate * me.effort
    run = pace / (1.0 - decay) * (dashes - decay * (1.0 - decay**dashes) / (1.0 - decay))
    end = me.position + me.velocity * (1.0 / (1.0 - decay)) + me.facing * (run + 0.6)
    rolled = (1.0 - parameters.ball_decay ** (dashes + 1)) / (1.0 - parameters.ball_decay)
    velocity = (end - ball.position) * (1.0 / rolled)
    if length(ball.position + velocity - coasted) < contact(parameters) + 0.1:
        return tap(known, me.facing, 0.4)
    mind.patience, mind.dashes = 0, dashes
    return kick_towards(known, velocity)


@kernel
def put_into_play(known: Snapshot, mind: Mind, offside: float, leaves_area: bool) -> Command:
    """One kick, since the taker of a restart may not run after the ball."""
    wanted = Wanted(Attack.PASS_OR_HOLD.value, offside, leaves_area, -math.inf, NOBODY)
    option = best_pass(known, wanted)
    mind.receiver = option.receiver
    return kick_towards(known, option.velocity or best_clearance(known).velocity)
