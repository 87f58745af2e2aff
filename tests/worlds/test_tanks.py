import csv
import math

import numpy as np
import pytest
import shapely

import sandlot
from helpers import RECORDINGS, game_of, resume, train
from sandlot.core.player import Player
from sandlot.engines.robocode.arena import Kind
from sandlot.engines.robocode.boxes import beam_touches
from sandlot.engines.robocode.compass import along
from sandlot.runtime.game import Game, Purpose
from sandlot.runtime.random_player import RANDOM
from sandlot.worlds.tanks.scripted import SCRIPTS
from sandlot.worlds.tanks.world import Tanks

with (RECORDINGS / "robocode" / "sample_win_rates.csv").open() as file:
    DUELS = list(csv.DictReader(file))


@pytest.mark.parametrize("duel", DUELS, ids=lambda it: f"{it['robot_a']}-{it['robot_b']}")
def test_sample_robots_fare_as_they_do_in_robocode(duel):
    one, other = duel["robot_a"].lower(), duel["robot_b"].lower()
    metrics = sandlot.evaluate("tanks", one, vs=other, episodes=1000).metrics
    assert metrics["win_rate"].mean == pytest.approx(float(duel["win_rate_a"]), abs=0.05)
    assert metrics["score_share"].mean == pytest.approx(float(duel["score_share_a"]), abs=0.05)
    assert metrics["turns"].mean == pytest.approx(float(duel["mean_turns"]), rel=0.07)


def test_five_spinbots_beat_five_trackers_as_they_do_in_robocode():
    metrics = sandlot.evaluate("tanks", "spinbot", vs="tracker", team_size=5, episodes=300).metrics
    assert metrics["win_rate"].mean == pytest.approx(189 / 200, abs=0.05)
    assert metrics["turns"].mean == pytest.approx(754, rel=0.07)


def test_the_beam_agrees_with_a_geometry_library():
    rng, touched = np.random.default_rng(0), []
    for _ in range(1500):
        first, sweep = rng.uniform(0, math.tau), rng.uniform(-1.3, 1.3) * rng.integers(2)
        box = along(first + rng.normal(0, 0.2)) * rng.choice([40, 400, 1210]) * rng.uniform(0.97, 1)
        rim = [1200 * along(first + share * sweep) for share in np.linspace(0, 1, 200)]
        beam = shapely.MultiPoint([(it.real, it.imag) for it in [0j, *rim]]).convex_hull
        square = shapely.box(box.real - 18, box.imag - 18, box.real + 18, box.imag + 18)
        touched.append(beam_touches(0j, along(first), along(first + sweep), box))
        assert touched[-1] == beam.intersects(square)
    assert 0.3 < np.mean(touched) < 0.7


@pytest.mark.parametrize("controls", ["chapter", "fine"])
def test_a_learner_knows_nothing_of_an_enemy_that_it_has_not_scanned(controls):
    game = game_of(Tanks(controls=controls), RANDOM, tick_by_tick=True)
    senses = []
    for place in (100 + 100j, 700 + 500j):
        game.start(0, Purpose.EVALUATION)
        game.play()
        me, enemy = game.rules.arena.robots
        enemy.position = enemy.box = place
        me.droid = True  # which has no radar
        for _ in range(25):
            game.play()
        senses.append((game.sense(0).tolist(), game.state(0)))
    assert senses[0] == senses[1]


def test_the_scripted_gun_spares_team_mates():
    def hits_on_mates(knows_them):
        world, hits = Tanks(team_size=5), []
        players = [RANDOM, Player(script=SCRIPTS["sittingduck"])]
        game = Game(world, players, [[(it.side, 0) for it in world.places()]], tick_by_tick=True)
        game.rules.helm.contacts.mate[game.rules.helm.contacts.mate] = knows_them
        arena = game.rules.arena
        while game.buffers.clock.episode < 5:
            game.play()
            events = arena.events[: arena.round.events]
            hits += [it < 5 for it in events.other[events.kind == Kind.BULLET_HIT]]
        return np.mean(hits)

    assert hits_on_mates(True) < 0.2 < hits_on_mates(False)


def test_the_chapters_table_has_9216_entries_and_its_network_four_inputs():
    (role,) = Tanks().roles().values()
    assert (role.states, len(role.actions)) == (9216, 5)
    assert [it.name for it in role.features] == ["x", "y", "distance", "bearing"]


def test_the_table_learns_to_beat_spinbot():
    run = train("tanks", ticks=10_000_000)
    learned, random = (sandlot.evaluate("tanks", it).metrics["win_rate"] for it in (run, "random"))
    assert learned.low > random.high + 0.15


def test_earlier_copies_are_among_the_opponents_and_survive_a_resume():
    options = {"vs": ["self", "walls"], "settings": {"copy_episodes": 10}}
    broken = resume(train("tanks", ticks=30_000, **options), ticks=40_000)
    whole = train("tanks", ticks=70_000, **options)
    name = "checkpoint.safetensors"
    assert (broken.path / name).read_bytes() == (whole.path / name).read_bytes()
    squads = whole.checkpoint().squads
    sizes = {name: len(squad.tensors["states"]) for name, squad in squads.items()}
    assert len(set(sizes.values())) == 5
    assert max(sizes, key=sizes.get) == "player"
    assert list(whole.squads) == ["player"]
    assert 0.35 < sandlot.evaluate("tanks", whole, vs="self").metrics["score_share"].mean < 0.65


@pytest.mark.parametrize("team_size", [1, 2])
def test_a_battle_is_its_rounds_and_a_sample_robot_begins_each_afresh(team_size):
    def judged(rounds):
        options = {"rounds": rounds, "episodes": 600 // rounds, "team_size": team_size}
        return sandlot.evaluate("tanks", "hand-coded", vs="tracker", **options)

    lone, battles = judged(1), judged(20)
    assert battles.ticks == pytest.approx(600 * battles.metrics["turns"].mean)
    for name in ("win_rate", "turns", "score"):
        assert battles.metrics[name].mean == pytest.approx(lone.metrics[name].mean, rel=0.1)


def test_the_time_limit_ends_each_round_of_a_battle():
    result = sandlot.evaluate("tanks", "random", episodes=2, rounds=3, time_limit=20)
    assert (result.ticks, result.cut_short, result.metrics["win_rate"].mean) == (120, 2, 0)


def test_pixels_show_each_tank_where_it_is():
    game = game_of(world := Tanks(senses="pixels"), RANDOM, tick_by_tick=True)
    for _ in range(10):
        game.play()
    for robot, place in zip(game.rules.arena.robots, (200 + 300j, 760 + 42.857j)):
        robot.position, robot.velocity = place, 0
    game.rules.helm.contacts[1].place, game.rules.helm.contacts[1].velocity = place, 0
    image = world.places()[0].role.split(game.sense(0))["field"]
    assert np.argwhere(image > 0.01).tolist() == [[7, 5, 0], [13, 19, 1]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"controls": "full", "team_size": 2}, "for duels"),
        ({"controls": "fine", "senses": "pixels"}, "chapter's controls"),
        ({"rounds": 200, "time_limit": 100_000}, "at most 2,000,000"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(settings, message):
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.parallel_env("tanks", **settings)


def test_copies_cannot_fill_another_role():
    with pytest.raises(sandlot.SandlotError, match="learner's role"):
        train("keepaway", vs="self")
