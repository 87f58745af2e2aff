"""What happened in a logged match: who had the ball, and what became of it."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from sandlot.engines.rcss.areas import HALF_LENGTH, attack
from sandlot.engines.rcss.match_log import SHIRTS, MatchLog, State
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.records import Flags, Integers

_SHOT_SPEED, _SHOT_RANGE, _NEAR_MISS = 1.5, 32.0, 10.0


class Outcome(Enum):
    PASS = "pass"
    SHOT = "shot"
    GOAL = "goal"
    LOSS = "loss"


class Event(NamedTuple):
    """How a player's spell on the ball ended. An own goal is the scoring side's."""

    outcome: Outcome
    frame: int
    side: int
    shirt: int
    place: complex
    """Of its last touch, in the side's own frame: it attacks towards +x."""


def touchers(log: MatchLog) -> Integers:
    """For each frame, who has just played the ball: of several, the nearest; or `NOBODY`."""

    def has(done: State, missed: State) -> Flags:
        return np.asarray(log.states & (done | missed) == done)

    tackling = has(State.TACKLING, State.TACKLE_MISSED)
    touched = has(State.KICKED, State.KICK_MISSED) | has(State.CAUGHT, State.CATCH_MISSED)
    touched[1:] |= tackling[1:] & (log.states[:-1] & State.TACKLING == 0)
    gaps = np.where(touched, np.abs(log.places - np.roll(log.ball, 1)[:, None]), np.inf)
    return np.where(touched.any(axis=1), gaps.argmin(axis=1), NOBODY)


def possession(log: MatchLog) -> float:
    """The left side's share of open play, by who touched the ball last."""
    who = touchers(log)
    latest = who[np.maximum.accumulate(np.arange(len(who)) * (who != NOBODY))]
    sides = latest[(latest != NOBODY) & (np.array(log.modes) == "play_on")] // SHIRTS
    return float(np.mean(sides == 0)) if len(sides) else 0.5


def events(log: MatchLog) -> list[Event]:
    found, last, holder = [], 0, NOBODY
    for frame, who in enumerate(touchers(log).tolist()):
        mode = log.modes[frame]
        if mode.startswith("penalty_") and not mode.startswith("penalty_kick"):
            break
        is_whistle = frame > 0 and mode not in ("play_on", log.modes[frame - 1])
        if is_whistle and who != NOBODY and mode in ("goal_l", "goal_r"):
            last, holder = frame, who
        if holder != NOBODY and (is_whistle or who not in (NOBODY, holder)):
            found += _ending(log, last, holder, mode if is_whistle else "", who)
        if is_whistle:
            holder = NOBODY
        elif who != NOBODY:
            last, holder = frame, who
    return found


def _ending(log: MatchLog, frame: int, holder: int, whistle: str, taker: int) -> list[Event]:
    side, shirt = holder // SHIRTS, holder % SHIRTS + 1
    call, _, letter = whistle.rpartition("_")
    is_ours = letter == "lr"[side]
    if call == "goal":
        side, outcome = "lr".index(letter), Outcome.GOAL
    elif not whistle and taker // SHIRTS == side:
        outcome = Outcome.PASS
    elif _is_shot(attack(side) * log.ball[frame], attack(side) * log.ball_velocity[frame]):
        outcome = Outcome.SHOT
    elif not whistle or (is_ours == ("kick" not in call or "fault" in call) and letter in "lr"):
        outcome = Outcome.LOSS  # a restart names its taker, and an offence its offender
    else:
        return []
    return [Event(outcome, frame, side, shirt, attack(side) * complex(log.ball[max(frame - 1, 0)]))]


def _is_shot(ball: complex, velocity: complex) -> bool:
    """It was hard, and would have crossed the goal line at the goal or near it."""
    if abs(velocity) < _SHOT_SPEED or velocity.real <= 0.0 or abs(HALF_LENGTH - ball) > _SHOT_RANGE:
        return False
    steps = (HALF_LENGTH - ball.real) / velocity.real
    is_hard_enough = steps < 1.0 / (1.0 - Parameters.ball_decay)
    return is_hard_enough and abs(ball.imag + steps * velocity.imag) < _NEAR_MISS
