import math

import numpy as np
import pytest

import sandlot
from helpers import game_of
from sandlot.core.player import OUTSIDE
from sandlot.engines.rcss.commands import Verb, obey
from sandlot.engines.rcss.cycle import advance
from sandlot.engines.rcss.pitch import face, put
from sandlot.maths.streams import Stream
from sandlot.worlds.football.kicking import hold_ball, pass_ball
from sandlot.worlds.football.running import interception
from sandlot.worlds.football.sight import snapshot
from sandlot.worlds.keepaway.positioning import block_pass, get_open
from sandlot.worlds.keepaway.scripted import Script
from sandlot.worlds.keepaway.world import Keepaway


def position(keepers, takers, ball, sight="exact"):
    """The rules, noise off, with everyone at rest and facing +x."""
    rules = Keepaway(keepers=len(keepers), takers=len(takers), sight=sight).new_rules()
    parameters = rules.pitch.parameters
    parameters.ball_rand = parameters.player_rand = parameters.kick_rand = 0.0
    for player, place in zip(rules.pitch.players, [*keepers, *takers]):
        put(player, complex(place))
        player.type.kick_rand = 0.0
    put(rules.pitch.ball, complex(ball))
    rules.sight.update(rules.pitch, Stream.one())
    return rules


def known_to(rules, seat):
    return snapshot(rules.sight, rules.pitch, seat)


def sensed(rules, seat, count):
    features = np.full(count, np.nan, np.float32)
    rules.sense(seat, features)
    return features


def carry_out(rules, seat, command):
    obey(rules.pitch, seat, command, Stream.one())
    advance(rules.pitch, Stream.one())


def test_the_keepers_thirteen_variables():
    rules = position([3 - 8j, 3 + 4j, -5 + 4j], [3 - 2j, 4j], ball=3.5 + 4j)
    by_hand = [5, 8, 12, 3, 6, math.hypot(5, 4), math.hypot(3, 8), 4, math.hypot(3, 2), 5, 6, 0, 0]
    assert sensed(rules, 1, 13) == pytest.approx(by_hand, abs=1e-5)


def test_the_takers_eighteen_variables():
    rules = position([0, 6, 8j], [4 + 3j, -1, 3 + 3j], ball=0.5)
    diagonal = math.hypot(3, 3)
    to_centre, to_holder = [0, 6, 8, 5, 1, diagonal], [6, 8, 5, 1, diagonal]
    to_lanes, cover = [math.hypot(1, 3), math.hypot(4, 1)], [3, math.hypot(3, 1)]
    by_hand = [*to_centre, *to_holder, *to_lanes, *cover, 45, 45, 1]
    assert sensed(rules, 3, 18) == pytest.approx(by_hand, abs=1e-5)


@pytest.mark.parametrize(("keepers", "takers"), [(2, 1), (3, 1), (3, 3), (4, 3), (5, 4), (11, 11)])
def test_any_numbers_play_with_the_general_form_of_the_variables(keepers, takers):
    world = Keepaway(keepers=keepers, takers=takers, size=30)
    assert len(world.roles()["keeper"].features) == 4 * keepers + 2 * takers - 3
    for vs in ("random", "all-to-ball", "hand-coded", "slides"):
        result = sandlot.evaluate("keepaway", "random", vs=vs, episodes=5, **world.model_dump())
        assert result.ticks > 25


def test_swapping_seats_and_mirroring_the_field_change_no_variable():
    places = np.random.default_rng(0).uniform(-9, 9, (6, 2)) @ [1, 1j]
    rules = position(places[:3], places[3:], places[0] + 0.5)
    mirror = places.conjugate()
    swapped = position(mirror[[2, 0, 1]], mirror[[5, 3, 4]], mirror[0] + 0.5)
    assert sensed(swapped, 1, 15) == pytest.approx(sensed(rules, 0, 15), abs=1e-4)
    assert sensed(swapped, 4, 18) == pytest.approx(sensed(rules, 3, 18), abs=1e-4)


def test_hold_ball_shields_it_from_a_near_taker():
    rules = position([0, 8, 8j], [-3], ball=0.5j)
    face(rules.pitch.players[3], 10.0)
    carry_out(rules, 0, hold_ball(known_to(rules, 0), 0.7))
    assert rules.pitch.ball.position == pytest.approx(0.875 * np.exp(-0.25j * np.pi))


def test_a_pass_arrives_at_its_speed():
    rules = position([0, 8, 9j], [-9], ball=0.5)
    carry_out(rules, 0, pass_ball(known_to(rules, 0), 8 + 3j))
    while abs(rules.pitch.ball.position - (8 + 3j)) > 0.7:
        advance(rules.pitch, Stream.one())
        assert rules.pitch.play.cycle < 10
    assert abs(rules.pitch.ball.velocity) == pytest.approx(1.2, abs=0.08)


def test_a_ball_too_fast_to_pass_is_first_tapped_in_front():
    rules = position([0, 8, 9j], [-9], ball=-1)
    rules.pitch.ball.velocity = 0.2 + 0.2j
    carry_out(rules, 0, pass_ball(known_to(rules, 0), -20 - 9j))
    assert rules.pitch.ball.position == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("ball", "cycles"), [(1, 0), (5, 5), (5j, 6), (-5, 6)])
def test_the_time_to_a_resting_ball_counts_dashes_and_a_turn(ball, cycles):
    # Four dashes cover 3.35 m and five 4.34 m; the ball is in reach after 3.915 m.
    assert interception(known_to(position([0, 9], [9j], ball), 0), 0, 0j, 30).cycles == cycles


def test_get_open_keeps_out_of_a_takers_lane():
    def heading(taker):
        rules = position([-7 - 7j, 0], [taker], ball=-7 - 7j)
        command = get_open(known_to(rules, 1), -7 - 7j, rules.controls.crowding)
        assert command.verb == Verb.TURN
        return command.angle

    assert heading(-8 - 8j) == pytest.approx(45)
    assert abs(heading(-6 - 6j) - 45) > 20


def test_block_pass_runs_between_the_ball_and_the_keeper():
    rules = position([-5, 5], [1 + 5j], ball=-5)
    assert block_pass(known_to(rules, 2), 1).angle == pytest.approx(-90)


@pytest.mark.parametrize(
    ("takers", "action"), [([6, -6], 0), ([3, -6j], 2), ([3j, -6], 1), ([3, 3j], 0)]
)
def test_the_hand_coded_keeper_passes_when_pressed_and_a_lane_is_open(takers, action):
    rules = position([0, 8, 9j], takers, ball=0.5)
    assert rules.script(0, Script.BENCHMARK_KEEPER, Stream.one()) == action


def test_the_benchmarks_takers_chase_in_twos_and_the_slides_alone():
    rules = position([0, 8, 9j], [2, 4, -7], ball=0.5)
    face(rules.pitch.players[3], 180.0)
    for script, actions in [(Script.BENCHMARK_TAKER, [0, 0, 2]), (Script.SLIDES_TAKER, [0, 2, 2])]:
        assert [rules.script(seat, script, Stream.one()) for seat in (3, 4, 5)] == actions


def test_quantised_sight_rounds_as_the_server_does():
    rules = position([0, 8, 9j], [-9], ball=10.4 * np.exp(1j * np.radians(20.4)), sight="quantised")
    assert known_to(rules, 0).ball.position == pytest.approx(10 * np.exp(1j * np.radians(20)))


def test_a_pass_needs_no_second_decision_while_the_ball_is_in_reach():
    game, passes_begun = game_of(Keepaway(dropped_commands=0.5), OUTSIDE), 0
    while game.buffers.clock.episode < 10:
        game.play()
        for keeper in range(3):
            game.buffers.seats[keeper].action = 1
            if game.rules.controls.receivers[keeper] >= 0:
                passes_begun += 1
                assert not game.buffers.seats[keeper].deciding
    assert passes_begun > 10


@pytest.mark.parametrize(
    ("keepers", "takers", "size", "real"),
    [
        (3, 2, 15, (2.20, 3.69, 5.26)),
        (3, 2, 20, (2.85, 5.37, 10.67)),
        (3, 2, 30, (4.03, 7.54, 26.46)),
        (4, 3, 25, (3.23, 4.70, 6.72)),
        (3, 1, 20, (4.20, 5.55, 16.30)),
    ],
)
def test_hold_times_are_within_a_quarter_of_the_real_benchmarks(keepers, takers, size, real):
    settings = {"keepers": keepers, "takers": takers, "size": size, "sight": "quantised"}
    for player, seconds in zip(("hold", "random", "hand-coded"), real):
        result = sandlot.evaluate("keepaway", player, episodes=1500, **settings)
        assert result.metrics["hold_seconds"].mean == pytest.approx(seconds, rel=0.25)
