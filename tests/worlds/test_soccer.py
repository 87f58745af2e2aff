import re
from pathlib import Path

import numpy as np
import pytest

import sandlot
from helpers import command, game_of, play, train
from sandlot.core.player import Player
from sandlot.engines.rcss.pitch import Mode
from sandlot.jit.records import column
from sandlot.runtime.game import Game
from sandlot.runtime.random_player import RANDOM
from sandlot.worlds.soccer.scripted import FOR_FULL_CONTROLS, SCRIPTS, TEAMS
from sandlot.worlds.soccer.world import REWARDS, Soccer

SMALL = {"team_size": 3, "half_seconds": 30}


def test_the_scripted_teams_play_football():
    teams = [name for name in TEAMS if name not in FOR_FULL_CONTROLS]
    world, players = Soccer(), [Player(script=SCRIPTS[name]) for name in teams]
    lineups = [
        [((n + it.side) % len(teams), 0) for it in world.places()] for n in range(len(teams))
    ]
    lead, _, goals, timed_out = play(Game(world, players, lineups), 28).metrics[:, 0].T
    assert 1 < goals.mean() < 10
    assert timed_out.mean() < 0.01
    assert lead.min() < 0 < lead.max()


@pytest.mark.parametrize("size", range(1, 12))
def test_teams_of_every_size_finish_their_matches_and_take_their_restarts(size):
    game = game_of(Soccer(team_size=size, half_seconds=100), Player(script=0))
    episodes = play(game, 3)
    assert (game.rules.pitch.play.mode, game.rules.pitch.play.cycle) == (Mode.TIME_OVER, 2000)
    assert episodes.metrics[:, 0, 3].mean() < 0.1
    assert column(game.rules.pitch.players, "goalie").sum() == (2 if size > 1 else 0)
    assert column(game.rules.pitch.players, "recovery").min() == 1


def test_each_choice_on_the_ball_is_paid_from_the_matrix():
    matrix = np.arange(36).reshape(6, 6)
    text = "\n".join(" ".join(map(str, row)) for row in matrix)
    env, paid = sandlot.gym_env("soccer", discrete=True, matrix=text, team_size=1), set()
    state, _ = env.reset(seed=0)
    for action in np.random.default_rng(0).integers(6, size=300):
        expected = matrix[state, action]
        state, reward, ended, _, _ = env.step(action)
        assert reward == expected
        paid.add(reward)
        state = env.reset()[0] if ended else state
    assert len(paid) > 12


def test_a_reward_of_goals_is_the_goal_difference():
    episodes = play(game_of(Soccer(reward="goals", **SMALL), RANDOM), 30)
    assert episodes.rewards.tolist() == episodes.metrics[:, :, 0].tolist()
    assert episodes.rewards.any()


def test_defending_adds_decisions_in_states_of_their_own():
    def states(defending):
        run = train("soccer", episodes=3, defending=defending, half_seconds=100)
        return set(run.squads["player"].tensors["states"].tolist())

    assert max(states(False)) < 6 <= max(states(True))


def test_the_blackboard_goes_out_and_comes_back_whole():
    run = train("soccer", "q", episodes=20, **SMALL)
    assert command("export", run, "--to", "q.txt").returncode == 0
    table = np.loadtxt("q.txt")
    assert table.shape == (6, 6)
    assert 1 < table.max() <= 20 / (1 - 0.95)
    from_file = sandlot.evaluate("soccer", "q.txt", episodes=5, **SMALL)
    assert from_file == sandlot.evaluate("soccer", run, episodes=5)
    again = train("soccer", episodes=1, init="q.txt", settings={"learner.alpha": 1e-30}, **SMALL)
    assert np.loadtxt(sandlot.export(again, "q.txt", out="again")) == pytest.approx(table)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: re.sub(" +", "\t", text).replace("\n", "\r\n\r\n"),
        lambda text: "\ufeff# rewards\n" + text,
        lambda text: "\n".join(",".join(line.split()) for line in text.splitlines()),
        lambda text: "\n".join("; ".join(line.split()) + ";" for line in text.splitlines()),
    ],
)
def test_a_matrix_as_people_save_it_reads_as_the_clean_one(saved):
    Path("matrix.txt").write_bytes(saved(REWARDS).encode())
    assert Soccer(matrix="matrix.txt") == Soccer(matrix=REWARDS)


@pytest.mark.parametrize(
    ("damage", "place"),
    [
        (lambda text: text.replace("20", "x", 1), "line 5, value 6, is 'x'"),
        (lambda text: text.replace("10", "nan", 1), "line 3, value 5"),
        (lambda text: text.replace("10", "", 1), "line 3 has 5 values"),
        (lambda text: text.replace("0   5", "0,5", 1), "line 1 has a comma"),
        (lambda text: text + "1 2 3 4 5 6", "7 rows"),
        (lambda text: "", "0 rows"),
        (lambda text: text.replace("0", "#DIV/0!", 1), "line 1, value 1, is '#DIV/0!'"),
    ],
)
def test_a_bad_matrix_or_table_is_refused_with_the_place(damage, place):
    Path("bad.txt").write_text(damage(REWARDS))
    for options in ({"matrix": "bad.txt"}, {"init": "bad.txt"}, {"vs": "bad.txt"}):
        with pytest.raises(sandlot.SandlotError, match=place):
            train("soccer", "q", **options)
    assert not Path("runs").exists()


def test_only_a_q_table_can_be_a_blackboard():
    Path("q.txt").write_text(REWARDS)
    with pytest.raises(sandlot.SandlotError, match="only the learner q"):
        train("soccer", "sarsa", init="q.txt")
    with pytest.raises(sandlot.SandlotError, match="Only q has such a table"):
        sandlot.export(train("soccer", "sarsa", episodes=1, **SMALL), "q.txt")


def test_the_log_has_the_whole_match_with_its_modes_and_score():
    sandlot.watch("soccer", "hand-coded", vs="random", out="match.rcg", half_seconds=200)
    result = sandlot.evaluate("soccer", "hand-coded", vs="random", episodes=1, half_seconds=200)
    lines = Path("match.rcg").read_text().splitlines()
    shows = [line for line in lines if line.startswith("(show")]
    assert (lines[0], len(shows), shows[-1].count("(v h")) == ("ULG5", result.ticks + 1, 22)
    assert "(playmode 4000 time_over)" in lines
    left, right = map(int, [it for it in lines if it.startswith("(team")][-1][:-1].split()[-2:])
    assert left - right == result.metrics["goal_difference"].mean
    with pytest.raises(sandlot.SandlotError, match="football"):
        sandlot.watch("corridor", "random", out="ring.rcg")


def test_with_limited_sight_a_ball_that_bounces_off_a_player_is_not_taken_for_kicked():
    world = Soccer(team_size=2, sight="limited")
    game, errors = game_of(world, RANDOM, tick_by_tick=True), []
    sight, pitch = game.rules.sight, game.rules.pitch
    for _ in range(16_000):
        game.play()
        for seat in np.flatnonzero(sight.percepts.bumped):
            errors.append(abs(sight.balls[seat].velocity - pitch.ball.velocity))
    assert len(errors) > 20
    assert np.percentile(errors, 90) < 0.1


def test_export_never_replaces_a_table_that_differs():
    run = train("soccer", "q", episodes=1, team_size=1)
    assert sandlot.export(run, "q.txt") == sandlot.export(run, "q.txt")
    Path("q.txt").write_text("edited")
    with pytest.raises(sandlot.SandlotError, match="exists, and differs"):
        sandlot.export(run, "q.txt")
    assert Path("q.txt").read_text() == "edited"


def test_long_halves_are_played_to_their_end_even_by_a_run_trained_on_short_ones():
    run = train("soccer", "q", episodes=1, team_size=1)
    result = sandlot.evaluate("soccer", run, episodes=1, half_seconds=900)
    assert 18_000 <= result.ticks < 30_000
    assert result.against() == ", against hand-coded"
