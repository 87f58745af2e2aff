"""Tanks with the full controls: geometry against the engine, partners, hindsight, and Java.

They are in one file so that one worker compiles them.
"""

import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

import sandlot
from helpers import command, train
from sandlot.core.player import OUTSIDE, Player
from sandlot.deploy.robocode.installation import find_robocode
from sandlot.deploy.robocode.jars import JAVA, pack_script
from sandlot.engines.robocode.arena import Kind
from sandlot.evaluation.seating import fixed_player
from sandlot.runtime.batch import Batch
from sandlot.runtime.game import Game, Purpose
from sandlot.worlds.tanks.duel import partners
from sandlot.worlds.tanks.duel.forecasts import position
from sandlot.worlds.tanks.duel.waves import factor_along
from sandlot.worlds.tanks.world import Tanks

FULL = Tanks(controls="full", rounds=3)
ROLE = FULL.places()[0].role


def turns_of(player, rival, world=FULL, seed=0):
    """The game, after each of a battle's turns."""
    players = [fixed_player(world, it, [seat])[0] for seat, it in enumerate((player, rival))]
    game = Game(world, players, [[(0, 0), (1, 0)]], tick_by_tick=True)
    game.start(seed, Purpose.EVALUATION)
    game.play()
    while game.buffers.clock.playing:
        yield game
        game.play()
    yield game


def share(player, rival, episodes=6):
    return sandlot.evaluate(FULL, player, vs=rival, episodes=episodes).metrics["score_share"].mean


def enemy_bullets(arena):
    return [it for it in arena.bullets[: arena.round.bullets] if it.owner == 1]


@pytest.mark.parametrize("rival", ["veteran", "rammer", "crazy"])
def test_each_shot_is_detected_and_no_other_loss_of_energy_is_taken_for_one(rival):
    """Crazy drives into walls, and the rammer into the learner."""
    shots = found = waves = 0
    for game in turns_of("hand-coded", rival, FULL.changed({"rounds": 5})):
        arena, volley = game.rules.arena, game.rules.helm.duellists[0].incoming
        latest, waves = volley.waves[(volley.fired - 1) % len(volley.waves)], volley.fired
        for shot in arena.shots[: arena.round.shots * (arena.round.turn > 0)]:
            shots += shot.owner == 1
            is_alike = latest.source == shot.position and abs(latest.power - shot.power) < 1e-6
            found += is_alike and latest.turn == arena.round.turn - 1
    assert shots > 15
    assert found >= 0.95 * shots
    assert waves <= 1.05 * shots


def test_a_bullet_hits_if_the_tank_covers_its_factor_and_is_stopped_in_a_full_shadow():
    outcomes, flying = [], {}
    for game in turns_of("random", "nearest-neighbour", FULL.changed({"rounds": 12})):
        arena, volley = game.rules.arena, game.rules.helm.duellists[0].incoming
        kinds = {it.kind for it in arena.events[: arena.round.events] if it.robot == 0}
        now = {it.number: it for it in enemy_bullets(arena)}
        for number in flying.keys() - now.keys() if arena.round.turn else ():
            met = Kind.BULLET_HIT_BULLET in kinds
            outcomes.append((*flying[number], Kind.HIT_BY_BULLET in kinds, met))
        flying = {}
        for number, bullet in now.items():
            for wave, forecast in zip(volley.waves, volley.forecasts):
                age = arena.round.turn - wave.turn
                if wave.flying and abs(wave.source + age * bullet.velocity - bullet.position) < 1:
                    factor = factor_along(wave, bullet.velocity)
                    exposed = forecast.exposed[int(position(factor))]
                    flying[number] = wave.low <= factor <= wave.high, exposed
    covered, exposed, hit, met = np.transpose(outcomes)
    assert hit.sum() > 40
    assert np.mean(covered[met == 0] == hit[met == 0]) > 0.97
    assert met.any()
    assert exposed[met == 1].max() < 1


def test_features_keep_their_ranges_on_any_field():
    low, high = np.array([(it.low, it.high) for it in ROLE.features], np.float32).T
    for side, player, rival in [(400, "random", "rammer"), (5000, "hand-coded", "surfer")]:
        world = Tanks(controls="full", width=side, height=side, time_limit=1500)
        seen = np.array([game.sense(0) for game in turns_of(player, rival, world)])
        assert np.flatnonzero(~((low <= seen) & (seen <= high)).all(axis=0)).tolist() == []
        assert ROLE.split(seen)["aim"].any()


def test_it_finds_an_enemy_beyond_the_reach_of_its_radar():
    world = Tanks(controls="full", width=3000, height=3000)
    result = sandlot.evaluate(world, "hand-coded", vs="sittingduck", episodes=20)
    assert result.metrics["win_rate"].mean >= 0.9


def test_it_knows_nothing_of_where_an_enemys_bullet_is_going():
    def seen(turning):
        rows = []
        for game in turns_of("hand-coded", "head-on"):
            rows.append(game.sense(0))
            if bullets := enemy_bullets(game.rules.arena):
                bullets[0].velocity *= turning
                if abs(bullets[0].position - game.rules.arena.robots[1].position) > 50:
                    break
        return np.array(rows)

    assert np.array_equal(seen(1.0), seen(np.exp(0.05j)))


def test_what_it_has_learned_lasts_through_a_battle_and_no_longer():
    game = Game(
        FULL, [Player(script=ROLE.scripts["hand-coded"]), Player(script=0)], [[(0, 0), (1, 0)]]
    )
    game.start(0, Purpose.EVALUATION)
    game.play(2)
    both, volley = game.collect(), game.rules.helm.duellists[0].outgoing
    assert volley.memories[1].count > both.metrics[1, 0, 2] * 2 / 16  # more than two rounds' shots
    alone = Game(FULL, game.players, game.setup.lineups)
    alone.start(0, Purpose.EVALUATION, episode=1)
    alone.play(2)
    assert alone.collect().metrics.tolist() == both.metrics[1:].tolist()


@pytest.mark.parametrize("partner", partners.NAMES)
def test_each_partner_beats_a_random_player_and_loses_to_the_script(partner):
    assert share("random", partner) < 0.5 < share("hand-coded", partner)


def test_surfing_dodges_head_on_fire_and_a_gun_that_learns_does_better():
    assert share("hand-coded", "head-on", 20) > share("hand-coded", "veteran", 20) + 0.1


def test_a_review_of_an_aim_says_whether_that_shot_hit():
    players = [OUTSIDE, Player(script=ROLE.scripts["wanderer"])]
    batch, aims = (
        Batch(FULL.changed({"rounds": 8}), lambda: players, [[(0, 0), (1, 0)]], 1, reviews=True),
        ROLE.choices()[1],
    )
    batch.reset(0)
    rng, chosen, reviewed, hits = np.random.default_rng(0), {}, 0, 0
    while not (rows := batch.recv()).game_over[0]:
        arena, (age, *worths) = batch.rules(0).arena, rows.state.reshape(2, -1)[0]
        events = arena.events[: arena.round.events]
        hits += np.sum((events.kind == Kind.BULLET_HIT) & (events.robot == 0))
        if age > 0:
            reviewed += worths[aims][chosen[rows.tick[0] - age]] > 0.2
        duellist = batch.rules(0).helm.duellists[0]
        chosen[rows.tick[0]] = aim = rng.integers(10, 17) * duellist.chooses_aim
        path = np.argmin(duellist.paths["cost"])
        batch.send([[path, aim, 5 * duellist.chooses_power]])
    assert hits > 15
    assert hits - 4 <= reviewed <= hits + 1  # a hit as a round ends is never reviewed


def test_hindsight_soon_learns_to_dodge_and_to_aim():
    pytest.importorskip("torch")
    learner = {"batch": 1500, "minibatch": 64, "threads": 1}
    run = train(FULL, vs="circular", ticks=60_000, settings={"learner": learner})
    assert share(run, "circular") > 0.65 > 0.3 > share("random", "circular")


def test_best_is_a_player_wherever_a_run_is_and_is_never_written_to():
    result = sandlot.evaluate("tanks", "best", vs="veteran", episodes=2, rounds=5)
    assert result.metrics["score_share"].mean > 0.6
    assert sandlot.evaluate(FULL, "surfer", vs="best", episodes=1).metrics["win_rate"].mean < 0.5
    assert sandlot.export("best", "robocode", version="2.1b").name == "sandlot.Best_2.1b.jar"
    for verb in ("resume", "report"):
        assert "--init best" in command(verb, "best").stderr
    with pytest.raises(sandlot.SandlotError, match="cannot be in a team"):
        sandlot.export("best", "robocode", team=True)
    with pytest.raises(sandlot.SandlotError, match="would hide"):
        train(FULL, vs="best", out="best")
    own = train("tanks", ticks=1, out="best")
    assert sandlot.load("best").plan == own.plan


def every_turn(player, rival, rounds):
    """A round's last turn is seen only if no other follows, so each is the last of a battle."""
    for last in range(rounds):
        games = turns_of(player, rival, FULL.changed({"rounds": last + 1}))
        yield from (it for it in games if it.rules.battle.number == last)


def told_and_done(player):
    """What a robot would be told in a battle, and what the Python player sees and does."""
    told, done = [], []
    for game in every_turn(player, "veteran", 3):
        arena, it = game.rules.arena, game.rules.helm.duellists[0]
        me, choices = arena.robots[0], game.buffers.seats[0].controls[:3]
        pose = me.position.real, me.position.imag, me.heading, me.velocity, me.energy
        told.append(["turn" if arena.round.turn else "round", *pose])
        for event in arena.events[: arena.round.events]:
            place = event.place.real, event.place.imag
            values = {
                Kind.SCAN: (*place, event.heading, event.velocity, event.energy),
                Kind.HIT_BY_BULLET: (event.power, event.heading),
                Kind.BULLET_HIT: (event.power,),
                Kind.BULLET_HIT_BULLET: (*place, event.power, event.other_power, event.heading),
                Kind.HIT_ROBOT: (),
                Kind.ROBOT_DEATH: (),
            }
            if event.robot == 0 and event.kind in values:
                told.append([Kind(event.kind).name.lower(), *values[event.kind]])
        told += [["end"]] * bool(it.turn)
        if arena.round.over:
            continue
        told.append(
            ["command", me.gun_heat, me.gun_turn, me.gun_heading, me.radar_heading, *choices]
        )
        done.append([*choices, *game.sense(0)])
    return "\n".join(" ".join(map(str, it)) for it in told), np.array(done)


@pytest.mark.parametrize("player", ["best", "hand-coded"])
def test_through_a_battle_java_has_the_same_features_and_choices(player):
    if not shutil.which("javac"):
        pytest.skip("There is no javac")
    source = Path(__file__).parents[1] / "deploy/java/sandlot/DuelRehearsal.java"
    shutil.copytree(JAVA, "classes", ignore=shutil.ignore_patterns("*.java"))
    subprocess.run(["javac", "-cp", "classes", "-d", "classes", source], check=True)
    if player == "best":
        sandlot.export("best", "robocode", name="Ace")
    else:
        Path("sandlot.Ace_1.0.jar").write_bytes(pack_script("Ace", 1).content)
    with zipfile.ZipFile("sandlot.Ace_1.0.jar") as jar:
        policy = jar.extract("sandlot/Ace.data/policy.bin")
    told, python = told_and_done(player)
    java = ["java", "-cp", "classes", "sandlot.DuelRehearsal", policy]
    answer = np.frombuffer(subprocess.check_output(java, input=told.encode()), ">f4")
    answer = answer.reshape(len(python), -1)
    assert len(python) > 1000
    assert np.count_nonzero(answer[:, 3]) > 50
    blocks, rows = ROLE.split(python[:, 3:]), np.arange(len(python))
    for number, head in enumerate(ROLE.heads):  # of two candidates that are alike, either will do
        one, other = (blocks[head.name][rows, it[:, number].astype(int)] for it in (answer, python))
        assert np.mean(np.isclose(one, other, atol=1e-5).all(axis=1)) > 0.999
    assert np.mean(np.isclose(answer[:, 4:], python[:, 3:], atol=1e-3).all(axis=1)) > 0.999


def test_best_climbs_a_ladder_in_the_real_robocode():
    try:
        find_robocode()
    except sandlot.SandlotError:
        pytest.skip("Robocode is not installed")
    ladder = sandlot.battle("best", ["walls", "spinbot"], battles=1, rounds=3)
    assert list(ladder.opponents) == ["walls", "spinbot"]
    shares = [it.metrics["rumble_share"].mean for it in ladder.opponents.values()]
    assert ladder.metrics["rumble_share"].mean == pytest.approx(np.mean(shares))
    assert min(shares) > 0.7
    assert ladder.metrics["hit_rate"].mean > ladder.metrics["opponent_hit_rate"].mean + 0.1
