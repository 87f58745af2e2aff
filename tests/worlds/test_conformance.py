"""What every world in the catalogue must do. A new world needs only its entry in `TRIALS`."""

import gc
import pickle
import tracemalloc
from collections.abc import Mapping
from itertools import combinations_with_replacement
from types import MappingProxyType
from typing import NamedTuple

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

import sandlot
from helpers import diarist, diary, game_of, play, train
from sandlot.core.player import Player
from sandlot.core.world import Readers
from sandlot.jit.decorators import compiled
from sandlot.jit.records import column
from sandlot.learners.deep.settings import DeepLearner
from sandlot.runs.catalogue import LEARNERS, WORLDS, learner_class, world_class
from sandlot.runtime.game import Purpose
from sandlot.runtime.random_player import RANDOM
from sandlot.worlds import VERSIONS


class Trial(NamedTuple):
    other_values: dict
    """For each setting, a value that is not its default."""
    solved_above: float
    """The hand-coded player's headline metric is above this, and random's below."""
    twin_seats: list
    """Seats that differ only in their labels."""
    twin_settings: dict | None = None
    small: Mapping = MappingProxyType({})
    """Settings that keep the trials short."""
    switches: tuple = ()
    """Changes under which other settings gain or lose their effect."""
    apart: tuple = ((),)
    """Each trial of the other values leaves out one of these groups, which the rest rule out."""

    def variants(self):
        others = self.other_values | {"time_limit": 300}
        return [{}, *({key: others[key] for key in others.keys() - set(it)} for it in self.apart)]


TRIALS = {
    "keepaway": Trial(
        other_values={
            "keepers": 4,
            "takers": 1,
            "size": 30,
            "sight": "limited",
            "controls": "full",
            "off_ball": True,
            "visible_angle": 360,
            "dropped_commands": 0.2,
            "time_limit": 20,
        },
        solved_above=10.0,
        twin_seats=[[0, 1, 2], [3, 4]],
        switches=({"sight": "quantised"}, {"sight": "limited"}),
        apart=(("controls", "off_ball"), ("controls",)),
    ),
    "corridor": Trial(
        other_values={
            "map": "++.c.++\n++...++\n..###..\n++...++\n++.a.++\n",
            "field_of_view": "cross",
            "compass": True,
            "conflict": "ahead",
            "active_reward": 5,
            "passive_reward": 5,
            "right_of_way": "clockwise",
            "time_limit": 20,
        },
        solved_above=5.0,
        twin_seats=[[0, 1]],
        switches=({"active_reward": 0, "passive_reward": 0},),
        twin_settings={"map": "++c.a++\n++...++\n..###..\n++...++\n++...++\n"},
    ),
    "intersection": Trial(
        other_values={
            "cars": 32,
            "sensor_noise": 1,
            "trips": 1,
            "trip_ticks": 30,
            "arrival_reward": 1,
            "crash_reward": -1,
            "tick_reward": -1,
            "progress_reward": 0,
            "closeness_reward": 0,
            "head_on_reward": 0,
            "danger_reward": -1,
            "time_limit": 20,
        },
        solved_above=0.97,
        twin_seats=[range(8)],
    ),
    "tanks": Trial(
        other_values={
            "team_size": 5,
            "rules": "1.11.1",
            "controls": "fine",
            "senses": "pixels",
            "rounds": 2,
            "width": 400,
            "height": 1000,
            "energy_reward": 1,
            "win_reward": 1,
            "time_limit": 20,
        },
        solved_above=0.6,
        apart=(("senses",),),
        twin_seats=[[0, 1]],
    ),
    "soccer": Trial(
        other_values={
            "team_size": 11,
            "sight": "limited",
            "player_types": False,
            "controls": "full",
            "off_ball": True,
            "reward": "goals",
            "matrix": "1 2 3 4 5 6\n" * 6,
            "progress_reward": 1,
            "imitation_reward": 1,
            "defending": True,
            "half_seconds": 5,
            "time_limit": 20,
        },
        solved_above=-0.3,
        twin_seats=[[0, 4], [1, 5], [3, 7]],
        small={"team_size": 4, "half_seconds": 25},
        switches=({"reward": "goals"}, {"controls": "full"}),
        apart=(("controls", "off_ball"), ("reward", "matrix", "defending")),
    ),
}
VARIANTS = [
    pytest.param(name, changes, id=f"{name}-{number}")
    for name, trial in TRIALS.items()
    for number, changes in enumerate(trial.variants())
]


@pytest.fixture(params=WORLDS)
def world(request):
    return world_class(request.param).parse(TRIALS[request.param].small)


def same(one, other):
    return all(np.array_equal(a, b) for a, b in zip(one, other))


def test_a_seed_gives_the_same_games_however_they_are_split_up(world):
    whole = play(game_of(world, RANDOM, seed=3), 6)
    for episode in (5, 2):
        alone = game_of(world, RANDOM, tick_by_tick=True)
        play(alone, 1)  # an earlier game must leave no trace
        alone.start(3, Purpose.EVALUATION, episode)
        assert same(play(alone, episode + 1), [part[[episode]] for part in whole])
    assert not same(play(game_of(world, RANDOM, seed=4), 6), whole)


def test_two_players_meet_the_same_starts(world):
    games = [game_of(world, player, tick_by_tick=True) for player in (RANDOM, diarist(1.0, 0))]
    for game in games:
        play(game, 3)
        game.play()
    assert same(*([game.sense(seat) for seat in range(len(world.places()))] for game in games))


def test_a_time_limit_truncates_and_returns_the_last_observation(world):
    env = sandlot.parallel_env(world.name, time_limit=25 if world.name == "soccer" else 3)
    first, _ = env.reset(seed=0)
    while env.agents:
        last, _, terminated, truncated, _ = env.step(dict.fromkeys(env.agents, 0))
    assert all(truncated.values())
    assert not any(terminated.values())
    assert last.keys() == first.keys()
    assert not same(last.values(), first.values())


def test_an_episode_with_no_decision_is_reported_by_the_first_step():
    env = sandlot.parallel_env("soccer", time_limit=3)  # it ends before the kick-off
    for _ in range(2):
        first, infos = env.reset()
        last, _, _, truncated, _ = env.step({})
        assert (infos["left_1"]["ticks"], set(truncated.values()), env.agents) == (3, {True}, [])
        assert same(last.values(), first.values())


def test_rewards_delivered_add_up_to_rewards_earned(world):
    player = diarist(1.0)
    game = game_of(world, player, tick_by_tick=True)
    seats = len(world.places())
    owed, endings = np.zeros(seats), np.zeros(seats)
    for _ in range(5):
        game.play()
        started = column(game.buffers.seats, "deciding").copy()
        while game.buffers.clock.playing:
            live = ~column(game.buffers.seat_states, "done")
            game.play()
            owed += column(game.buffers.seats, "reward") * (started & live)
            started |= column(game.buffers.seats, "deciding")
        endings += started
    log = diary(player)
    assert np.bincount(log.seat.astype(int), log.reward, seats) == pytest.approx(owed)
    assert np.bincount(log.seat.astype(int), log.last, seats).tolist() == endings.tolist()


def test_a_pickle_made_mid_episode_continues_identically(world):
    game = game_of(world, RANDOM, tick_by_tick=True)
    for _ in range(12):
        game.play()
    twin = pickle.loads(pickle.dumps(game))
    assert same(play(game, 2), play(twin, 2))


def test_twin_seats_fare_alike(world):
    world, player = world.changed(TRIALS[world.name].twin_settings or {}), diarist(1.0)
    game, episodes = game_of(world, player), 300
    rewards, decisions = [], []
    for episode in range(episodes):
        rewards.append(play(game, episode + 1).rewards[0])
        decisions.append(np.bincount(diary(player).seat.astype(int), minlength=len(rewards[0])))
        player.policy.count[0] = 0
    for samples in (np.array(rewards), np.array(decisions)):
        for first, *others in TRIALS[world.name].twin_seats:
            gaps = samples[:, others] - samples[:, [first]]
            assert (abs(gaps.mean(axis=0)) <= 4 * gaps.std(axis=0) / episodes**0.5).all()


def test_a_scripted_player_solves_it_and_a_random_one_does_not(world):
    if world.name == "soccer":
        world = world.changed({"half_seconds": 60})  # or there would be too few goals

    def headline(player):
        return sandlot.evaluate(world.name, player, episodes=200, **dict(world)).metrics[
            world.metrics[0].name
        ]

    assert headline("random").high < TRIALS[world.name].solved_above < headline("hand-coded").low


def test_no_episode_is_over_at_the_start(world):
    assert play(game_of(world, RANDOM), 500).ticks.min() > 3


def course(world):
    player = diarist(1.0)
    game = game_of(world, player)
    scripted = Player(script=int(world.places()[0].role.scripts["hand-coded"]))
    skilled = play(game_of(world, scripted), 1).rewards
    return [*play(game, 10), diary(player), *map(game.sense, range(2)), skilled]


def test_every_setting_has_an_effect_or_is_refused(world):
    trial = TRIALS[world.name]
    assert trial.other_values.keys() == type(world).model_fields.keys()
    for base in (world, *map(world.changed, trial.switches)):
        usual = course(base)
        for name, value in trial.other_values.items():
            if getattr(base, name) == value:
                continue
            changed = base.changed({name: value})
            if same(course(changed), usual):
                with pytest.raises(sandlot.SandlotError, match=f"{name} would have no effect"):
                    train(changed, "sarsa", episodes=1)
            else:
                assert name not in changed.idle_settings(Readers()), name
    with pytest.raises(sandlot.SandlotError, match="Did you mean 'time_limit'"):
        sandlot.parallel_env(world.name, timelimit=5)


@compiled
class Stubborn(NamedTuple):
    """Takes two actions in turn, or one."""

    first: int
    second: int
    turns: np.ndarray

    def choose(self, situation, stream):
        self.turns[situation.seat] += 1
        return self.first if self.turns[situation.seat] % 2 else self.second


def test_no_mindless_player_wins_the_first_metric(world):
    """Pushing a wall, rocking to and fro, parking, spinning, sitting still, wasting time."""

    def headline(player, episodes):
        return next(iter(sandlot.evaluate(world, player, episodes=episodes).metrics.values()))

    actions, turns = range(len(world.places()[0].role.actions)), np.zeros(32, np.int64)
    skilled = headline("hand-coded", 100)
    for pair in combinations_with_replacement(actions, 2):
        assert headline(Stubborn(*pair, turns), 30).low < skilled.mean, pair


@pytest.mark.parametrize(("name", "changes"), VARIANTS)
def test_it_passes_sandlot_check(name, changes):
    checks = sandlot.check(name, settings={"world": {**TRIALS[name].small, **changes}})
    assert checks.passed, checks


def test_drawing_needs_no_display_shows_every_seat_and_changes_nothing(world):
    drawn, plain = (sandlot.parallel_env(world.name, mode) for mode in ("rgb_array", None))
    pictures = []
    for env in (drawn, plain):
        env.reset(seed=0)
    for _ in range(10):
        pictures.append(drawn.render())
        steps = [env.step(dict.fromkeys(env.agents, 0)) for env in (drawn, plain)]
        assert same(*(step[0].values() for step in steps))
    assert (pictures[0].dtype, pictures[0].shape[2]) == (np.uint8, 3)
    assert (pictures[0] != pictures[-1]).any()
    frames = sandlot.watch(world.name, "hand-coded", ticks=100).footage.frames
    assert {it.seat for frame in frames for it in frame.shapes} >= set(range(len(world.places())))


def test_memory_stays_flat(world):
    game = game_of(world, RANDOM)
    tracemalloc.start()
    held = []
    for episodes in range(1, 201):
        play(game, episodes)
        if episodes % 100 == 0:
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[1] - held[0] < 20_000  # NumPy keeps a few small buffers


@pytest.mark.parametrize("learner", [it for it in LEARNERS if it != "hindsight"])
def test_every_learner_trains_saves_and_plays_in_it(world, learner):
    settings = {}
    if is_deep := issubclass(learner_class(learner), DeepLearner):
        pytest.importorskip("torch")
        settings = {"hidden": [8], "batch": 4 if world.name in ("soccer", "tanks") else 200}
        settings |= {"pretraining_steps": 2} if learner == "autoencoder" else {}
        settings |= {"teacher": "random"} if learner == "imitate" else {}
    small = TRIALS[world.name].small
    run = train(world.name, learner, ticks=3000, settings={"learner": settings}, **small)
    assert run.history.has_learned
    if is_deep:
        saved = run.checkpoint().squads["player"].tensors
        assert min(it[0] for name, it in saved.items() if name.endswith(".steps")) > 0
    assert run.curve()["ticks"][-1] >= 3000
    assert sandlot.evaluate(world.name, run, episodes=3).ticks > 0


@pytest.mark.parametrize("options", [{}, {"seat": "side"}, {"discrete": True}], ids=str)
def test_gymnasium_accepts_it(world, options):
    check_env(sandlot.gym_env(world.name, **options), skip_render_check=True)


def test_gymnasium_makes_it_by_id_and_stable_baselines_accepts_it(world):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    env = gymnasium.make(
        f"sandlot.envs:sandlot/{world.name.title()}-v{VERSIONS[world.name]}",
        **TRIALS[world.name].small,
    )
    checker.check_env(env, warn=False)
    assert env.reset(seed=0)[0].shape == (len(world.places()[0].role.features),)


def test_pettingzoo_accepts_it(world):
    parallel_api_test(sandlot.parallel_env(world), num_cycles=300)
    parallel_seed_test(lambda: sandlot.parallel_env(world))
    env = sandlot.parallel_env(world)
    observations, _ = env.reset(seed=0)
    assert env.state() in env.state_space
    assert env.state().tolist() == np.concatenate(list(observations.values())).tolist()
