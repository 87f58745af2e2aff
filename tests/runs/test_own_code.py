import json
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import sandlot
from helpers import EXAMPLES, GO_ON, Chain, command, resume, train
from sandlot import kit

SARSA = f"{EXAMPLES / 'own_learner.py'}:ExpectedSarsa"
TRAP = (
    "from pathlib import Path\nPath('sprung').touch()\nclass Trap: ...\ndef trap(features): ...\n"
)


@pytest.fixture
def hunt():
    return Path(shutil.copy(EXAMPLES / "own_world.py", "hunt.py"))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_an_own_world_works_with_the_commands_and_an_edit_is_used(hunt):
    def catch_rate(player):
        done = command("eval", "hunt:Hunt", player, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["metrics"]["catch_rate"]["mean"]

    assert command("train", "hunt:Hunt").returncode == 0
    assert catch_rate("runs/hunt-1") > 0.9
    assert "add --trust hunt" in command("resume", "runs/hunt-1").stderr
    assert command("resume", "runs/hunt-1", "--ticks", 10, "--trust", "hunt").returncode == 0
    edit(hunt, "== -1", "== -1000")
    assert catch_rate("runs/hunt-1") == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('name = "keepaway"', 'name = "trap:Trap"'),
        ('name = "sarsa"', 'name = "trap:Trap"'),
        ('"hand-coded"', '"trap:Trap"'),
        ('"hand-coded"', '"trap.py:Trap"'),
        ('"hand-coded"', '"os:abort"'),
        ('"hand-coded"', '"pathlib:Path"'),
    ],
)
def test_opening_a_run_imports_and_calls_nothing_that_it_names(small_run, old, new):
    for folder in (Path(), small_run.path):
        (folder / "trap.py").write_text(TRAP)
    edit(small_run.path / "run.toml", old, new)
    config = small_run.path / "run.toml"
    for attempt in (
        lambda: sandlot.report(small_run.path),
        lambda: resume(small_run.path),
        lambda: train("keepaway", config=config),
    ):
        with pytest.raises(sandlot.SandlotError):
            attempt()
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("seat.reward, seat", "seat.rewad, seat", "hunt_0.py, line 37: AttributeError"),
        (
            "half = self.size // 2",
            "half = {'a': self.size}.get(3, 7)",
            "hunt_1.py, line 44, cannot be",
        ),
        ("half = self.size // 2", "half = np.zeros(7).size", "cannot make arrays"),
        ("in range(3):", "in range(4):", "hunt_3.py, line 28: IndexError"),
        ("in range(3):", "in range(2):", "an earlier episode left a trace"),
        ("-self.size, self.size", "-2, 2", "the feature 'own offset' was"),
        ("metrics[0] = self.is_caught()", "pass", "no number for catch_rate"),
    ],
)
def test_check_names_the_fault_in_a_world(hunt, request, old, new, fault):
    edit(hunt, old, new)
    module = hunt.rename(f"hunt_{request.node.callspec.indices['old']}.py")
    checks = sandlot.check(f"{module}:Hunt")
    assert not checks.passed
    assert fault in str(checks)


def test_a_plain_learner_passes_the_checks_and_reaches_the_known_values():
    assert sandlot.check(SARSA, Chain).passed
    settings = {"learner": {"gamma": 0.9, "epsilon": 0.5, "alpha": 0.5}}
    run = train(Chain(rooms=1), SARSA, episodes=200, settings=settings)
    assert run.squads["player"].tensors["q"][0] == pytest.approx([3, 10 * 0.9])
    assert sandlot.evaluate(Chain, run, episodes=2).metrics["room"].mean == 1


def test_check_finds_a_learner_that_keeps_things_outside_its_arrays():
    class Careless(kit.PlainLearner):
        def arrays(self, team):
            return {"sum": np.zeros(1)}

        def choose(self, arrays, situation, stream, learning):
            return GO_ON

        def learn(self, arrays, transition):
            arrays["sum"] += np.random.default_rng().random()

    assert "FAILED  a seed gives the same run" in str(sandlot.check(Careless, Chain))


class Cautious:
    def choose(self, situation, stream):
        return 0 if situation.features[3] > 5 else 1 + kit.below(stream, 2)


@kit.compiled
class CompiledCautious(NamedTuple):
    distance: float = 5.0

    def choose(self, situation, stream):
        return 0 if situation.features[3] > self.distance else 1 + kit.below(stream, 2)


def test_a_plain_player_plays_the_same_games_as_a_compiled_one():
    players = (Cautious, Cautious(), CompiledCautious, CompiledCautious(5.0))
    first, *others = (sandlot.evaluate("keepaway", it, episodes=20) for it in players)
    assert others == [first] * 3
    assert sandlot.evaluate("keepaway", CompiledCautious(2.0), episodes=20) != first


def test_a_function_of_the_features_is_a_player_in_any_seat():
    held = sandlot.evaluate("keepaway", "hold", episodes=20)
    assert sandlot.evaluate("keepaway", lambda features: np.array(0), episodes=20) == held
    assert sandlot.evaluate("keepaway", "hold", vs=lambda features: 0, episodes=20) == held
    env = sandlot.vector_env("keepaway", 4, threads=2, vs=lambda features: 0)
    env.reset(seed=0)
    assert env.step(np.zeros((4, 3), int))[1].min() > 0


def test_a_plain_players_error_comes_out_as_it_is():
    with pytest.raises(ZeroDivisionError):
        sandlot.evaluate("keepaway", lambda features: 1 // 0)
    with pytest.raises(sandlot.SandlotError, match=r"chose 7, and must choose from \[0, 1, 2\]"):
        sandlot.evaluate("keepaway", lambda features: 7)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nowhere:World", "no module 'nowhere'"),
        ("broken:World", "broken.py, line 1: NameError"),
        ("helpers:Chan", "Did you mean 'Chain'"),
        ("helpers:Diarist", "is no world"),
    ],
)
def test_a_name_that_is_no_world_is_refused(name, message):
    Path("broken.py").write_text("oops")
    with pytest.raises(sandlot.SandlotError, match=message):
        train(name)


def test_a_run_with_a_function_in_a_seat_goes_on_once_that_is_trusted():
    Path("mates.py").write_text("from os import abort\ndef holds(features): return 0\n")
    run = train("keepaway", ticks=100, seats={1: "mates:holds"})
    assert "add --trust mates" in command("resume", run).stderr
    assert command("resume", run, "--trust", "mates.py").returncode == 0
    edit(run.path / "run.toml", "holds", "abort")
    assert "Choose from: holds" in command("resume", run, "--trust", "mates").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("v1/bot.py:act --seat 1=v2/bot.py:act", "another module is already called bot"),
        ("v1/bot.py:act --seat 1=v3/bot.py:act", "no file v3/bot.py"),
        ("v1/bot.py", "as in v1/bot.py:Name"),
        ("v1/bot.py:akt", "Did you mean 'act'"),
        ("v1/bot.py:two", "takes only the features"),
        ("v1/bot.py:act", "bot.py, line 1: IndexError"),
    ],
)
def test_a_mistake_in_own_code_gets_one_line(arguments, message):
    for folder in map(Path, ("v1", "v2")):
        folder.mkdir()
        (folder / "bot.py").write_text("def act(seen): return seen[99]\ndef two(a, b): ...\n")
    done = command("eval", "keepaway", *arguments.split())
    assert (done.returncode, "Traceback" in done.stderr) == (2, False)
    assert message in done.stderr


def test_vs_is_refused_where_there_are_no_opposing_seats():
    with pytest.raises(sandlot.SandlotError, match="no opposing seats"):
        sandlot.evaluate(Chain, "random", vs="random")


def test_a_learner_in_the_words_of_the_released_manual_still_trains():
    class Counter(kit.Trainee):
        updates = 0

        def player(self):
            return kit.Player(self, gamma=1.0)

        def policy(self):
            return {"updates": np.array([self.updates])}

        def tend(self, share_done=0.0):
            self.updates += 1

        def begin(self, episode, tick):
            return self.updates > episode

        def choose(self, situation, stream):
            return 0

        def learn(self, transition):
            pass

    class Counting(kit.Learner):
        def trainee(self, team, seed, tensors):
            return Counter()

        def frozen(self, team, policy):
            return kit.Player(Counter())

    assert train(Chain, Counting, episodes=3).squads["player"].tensors["updates"] == 3
