"""Compares the engine with a recording: a step at a time, and running free from the start."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from sandlot.engines.rcss.pitch import MODES, OFF_THE_PITCH
from sandlot.engines.rcss.recording import PLAYER_FIELDS, Frame, Recording
from sandlot.engines.rcss.sense_replay import SenseReplay
from sandlot.engines.rcss.stage import DROP_BALL, NEW_EPISODE, Stage, State
from sandlot.engines.replays import Mismatch, Replay
from sandlot.jit.records import Doubles

STEP_TOLERANCE = 1e-6
FREE_TOLERANCE = 1e-3
_GOAL = re.compile(r"goal_[lr]_\d+")
_ANGLE = PLAYER_FIELDS.index("body_deg")
_MOTION = slice(0, 4)
_DEGREES_A_METRE = 10.0
"""An angle is allowed this many times the tolerance: the recorded rounding shows more in it."""


def replay(recording: Recording) -> Replay:
    step_error, mismatch = _follow(recording, running_free=False)
    free_error, drift = _follow(recording, running_free=True)
    cycles = len(recording.frames) - 1
    return Replay(str(recording.path), cycles, step_error, free_error, mismatch or drift)


def _follow(recording: Recording, *, running_free: bool) -> tuple[float, Mismatch | None]:
    stage, worst = Stage(recording), 0.0
    tolerance = FREE_TOLERANCE if running_free else STEP_TOLERANCE
    has_senses = not running_free and any(frame.sensed for frame in recording.frames)
    sense = SenseReplay(recording.header, stage.pitch) if has_senses else None
    for frame in recording.frames[1:]:
        state = stage.play(frame, sense)
        recorded = _recorded(frame, state)
        motion = np.append(frame.ball - state.ball, (recorded - state.players)[:, _MOTION])
        worst = max(worst, float(np.abs(motion).max()))
        differences = _differences(recording.header.players, frame, state, tolerance)
        for difference in chain(differences, sense.differences(frame) if sense else ()):
            return worst, Mismatch("cycle", state.t, *difference, running_free)
        if not running_free:
            stage.copy(frame)
    return worst, None


def _recorded(frame: Frame, state: State) -> Doubles:
    """A player who has been sent off has no state to differ in. Its card is compared instead."""
    rows = [
        own if row is None and own[1] <= OFF_THE_PITCH.imag else row or own * np.nan
        for row, own in zip(frame.p, state.players)
    ]
    return np.reshape(rows, state.players.shape)


def _differences(
    names: list[str], frame: Frame, state: State, tolerance: float
) -> Iterator[tuple[str, object, object]]:
    calls = [it for it in frame.ref if it in (DROP_BALL, NEW_EPISODE) or "_card_" in it]
    exact = [
        ("t", frame.t, state.t),
        ("mode", frame.mode, state.mode),
        ("score", frame.score, state.score),
        ("ref", calls, state.calls),
    ]
    announced = [it for it in frame.ref if it in MODES or _GOAL.fullmatch(it)]
    if announced and announced[-1] != frame.set.mode:  # or it only repeats the trainer
        exact.append(("ref", announced[-1], _announcement(state)))
    yield from (row for row in exact if row[1] != row[2])
    for field, recorded, simulated in zip(PLAYER_FIELDS, frame.ball, state.ball):
        if not abs(recorded - simulated) <= tolerance:
            yield f"ball {field}", recorded, float(simulated)
    rows = _recorded(frame, state)
    errors = rows - state.players
    errors[:, _ANGLE] = ((errors[:, _ANGLE] + 180.0) % 360.0 - 180.0) / _DEGREES_A_METRE
    for player, index in np.argwhere(~(np.abs(errors) <= tolerance)):
        simulated = float(state.players[player, index])
        yield f"{names[player]} {PLAYER_FIELDS[index]}", float(rows[player, index]), simulated


def _announcement(state: State) -> str:
    """What the referee says last in a cycle that changes the mode to this one."""
    goals = dict(zip(("goal_l", "goal_r"), state.score))
    if state.mode in goals:
        return f"{state.mode}_{goals[state.mode]}"
    return state.mode.replace("goalie_catch_ball", "free_kick")
