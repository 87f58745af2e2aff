"""The experiments of `noise_stats.json`, repeated on the engine."""

import json
import math

import numpy as np
import pytest

from helpers import RECORDINGS
from sandlot.engines.rcss.commands import WAIT, Command, Verb, obey
from sandlot.engines.rcss.cycle import advance, recuperate
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import face, new_pitch, put, refresh
from sandlot.jit.decorators import kernel
from sandlot.jit.program import Program
from sandlot.maths.streams import Stream

RECORDED = json.loads((RECORDINGS / "rcssserver" / "noise_stats.json").read_text())["experiments"]
TRIALS = 20_000
# The ball's place and velocity; the command; for how many cycles it is given.
SET_UPS = {
    "kick_100_front": ((0.6, 0), (Verb.KICK, 100, 0), 1),
    "kick_50_side_moving": ((0.9j, -1.5), (Verb.KICK, 50, 90), 1),
    "ball_roll": ((30j, 2), (Verb.WAIT, 0, 0), 1),
    "tackle_front": ((0.45, 0), (Verb.TACKLE, 0, 0), 1),
    "turn_90": ((30j, 0), (Verb.TURN, 0, 90), 1),
    "dash_100_run": ((30j, 0), (Verb.DASH, 100, 0), 10),
    "tackle_success": ((1.7 + 0.8j, 0), (Verb.TACKLE, 0, 0), 1),
}


@kernel
def experiment(verb, repeats, pitch, ball, numbers, stream, results):
    player = pitch.players[0]
    command = Command(verb, numbers[0], numbers[1], numbers[0], numbers[1], 0j)
    for trial in results:
        put(player, 0j)
        face(player, 0.0)
        refresh(player, pitch.parameters)
        pitch.ball.position, pitch.ball.velocity = ball[0], ball[1]
        for cycle in range(10):
            obey(pitch, 0, command if cycle < repeats else WAIT, stream)
            advance(pitch, stream)
            recuperate(pitch)
            trial[cycle] = player.position if verb == Verb.DASH else pitch.ball.position
        trial[10] = player.angle
    return 0


def measured(name):
    ball, (verb, *numbers), repeats = SET_UPS[name]
    results = np.zeros((TRIALS, 11), complex)
    values = (np.array(ball, complex), np.array(numbers, float), Stream.one(), results)
    Program("noise", experiment, new_pitch(Parameters.one(), 1, 0), *values)(verb.value, repeats)
    if name == "tackle_front":  # one in 8,000 fails, and none of the server's 1,500 did
        results = results[results[:, 0] != ball[0]]
    first, last = results[:, 0] - (30j if name == "ball_roll" else 0), results[:, 9]
    body = results[:, 10].real
    return {"x1": first.real, "y1": first.imag, "x10": last.real, "y10": last.imag, "body": body}


@pytest.mark.parametrize("name", [name for name in RECORDED if name != "tackle_success"])
def test_means_spreads_and_quantiles_match_the_server(name):
    ours, trials = measured(name), RECORDED[name]["n"]
    for field in ours.keys() & RECORDED[name].keys():
        real = RECORDED[name][field]
        error = real["sd"] * math.sqrt(1 / trials + 1 / TRIALS)
        assert ours[field].mean() == pytest.approx(real["mean"], abs=3.5 * error)
        assert ours[field].std() == pytest.approx(real["sd"], rel=0.05)
        quantiles = [real[key] for key in ("q05", "q25", "q50", "q75", "q95")]
        ours_quantiles = np.quantile(ours[field], [0.05, 0.25, 0.5, 0.75, 0.95])
        assert ours_quantiles == pytest.approx(quantiles, abs=8 * error)


def test_tackles_succeed_as_often_as_on_the_server():
    real = RECORDED["tackle_success"]
    moved = measured("tackle_success")["x1"] != 1.7
    assert moved.mean() == pytest.approx(real["successes"] / real["n"], abs=0.015)
