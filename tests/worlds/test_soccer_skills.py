"""What players with real senses know, and what their skills achieve."""

import numpy as np
import pytest

from helpers import game_of
from sandlot.core.player import Player
from sandlot.engines.rcss.commands import obey, turn_of, veer
from sandlot.engines.rcss.cycle import advance
from sandlot.engines.rcss.percepts import Percept
from sandlot.engines.rcss.pitch import NOBODY, OFF_THE_PITCH, Mode, face, put
from sandlot.maths.streams import Stream
from sandlot.worlds.football import intercepting, memory, speech
from sandlot.worlds.football.sight import snapshot
from sandlot.worlds.football.snapshot import can_kick
from sandlot.worlds.soccer import defending, margins, marking, on_the_ball, passing
from sandlot.worlds.soccer.mind import Attack
from sandlot.worlds.soccer.tactics import Tactics
from sandlot.worlds.soccer.world import Soccer


def position(own, rival, ball, velocity=0j, sight="exact"):
    """One against one, with no noise and both facing +x. Gives the rules and the first's view."""
    rules = Soccer(team_size=1, player_types=False, sight=sight).new_rules()
    pitch = rules.pitch
    pitch.parameters.ball_rand = pitch.parameters.player_rand = 0.0
    for player, place in zip(pitch.players, (own, rival)):
        put(player, place)
        face(player, 0.0)
        player.type.kick_rand = 0.0
    pitch.ball.position, pitch.ball.velocity = ball, velocity
    rules.sight.reset(pitch)
    return rules, snapshot(rules.sight, pitch, 0)


def step(rules, command):
    obey(rules.pitch, 0, command, Stream.one())
    advance(rules.pitch, Stream.one())


def test_a_shot_of_several_touches_is_harder_than_any_one_kick():
    rules, known = position(40 + 0j, 0j, 39.3 + 0.5j)
    mind, touches = rules.minds[0], 0
    mind.intent, mind.patience = Attack.SHOOT, on_the_ball.PATIENCE
    while mind.patience:
        step(rules, on_the_ball.carry_out(known, mind, 52.0))
        touches += 1
    assert touches > 1
    assert abs(known.ball.velocity) / 0.94 > known.parameters.ball_accel_max


def test_a_ball_that_passes_beside_a_player_is_met_by_stepping_sideways():
    rules, known = position(0j, 30j, -4 + 1.4j, 2.1 + 0j)
    for _ in range(2):
        step(rules, intercepting.intercept(known, 9 + 1.4j, 9))
    assert can_kick(known, 0)
    assert known.players[0].angle == 0


@pytest.mark.parametrize(("angle", "speed"), [(20, 0.495), (-57, 0.302), (80, 0.181)])
def test_a_dash_with_uneven_legs_turns_the_runner_and_costs_only_part_of_its_push(angle, speed):
    rules, known = position(0j, 30j, 20j)
    me = known.players[0]
    command = veer(known.parameters, me, 100.0, angle)
    assert turn_of(known.parameters, me, command) == pytest.approx(angle)
    step(rules, command)
    assert (me.angle, me.position) == pytest.approx((angle, speed), abs=1e-3)


def test_a_runner_reaches_a_place_to_one_side_with_no_cycle_spent_on_turning():
    rules, known = position(0j, 30j, 20j)
    known.players[0].velocity = 0.4
    for _ in range(9):
        step(rules, intercepting.run(known, 6 + 6j, 0.5, 100.0))
    assert abs(known.players[0].position - (6 + 6j)) < 0.6


@pytest.mark.parametrize("cycles", [1, 5, 15, 30, 50])
def test_a_balls_roll_is_nearly_the_sum_of_its_steps(cycles):
    assert passing._roll(0.06, cycles) == pytest.approx(sum(0.94 ** np.arange(cycles)), rel=0.02)


def eleven(places, sight="exact"):
    """Whoever has no place stands in the other half."""
    rules = Soccer(player_types=False, sight=sight).new_rules()
    for seat, player in enumerate(rules.pitch.players):
        put(player, places.get(seat, 40 + 1j * seat))
    return rules


def test_the_most_dangerous_opponent_is_marked_first_and_none_twice():
    places = {6: -42 + 4j, 7: -36 - 3j, 8: -30 + 12j, 11: -45 + 0j, 12: -39 + 5j}
    rules = eleven(places)

    def marked(busy):
        known = [snapshot(rules.sight, rules.pitch, seat) for seat in (6, 7, 8)]
        return [marking.man_to_mark(it, Tactics.one(), places[it.me], busy) for it in known]

    assert marked(0) == [11, 12, NOBODY]  # 6 is nearer to 12, and 7 must take that one over
    assert marked(1 << 11) == [12, NOBODY, NOBODY]


def test_a_speaker_tells_where_it_and_its_three_nearest_opponents_are():
    places = {2: 20 + 5j, 12: 23.1 + 9j, 15: 14 - 2.3j, 21: 29.4 + 4j, 13: 31 + 14j}
    rules = eleven(places, "limited")
    rules.sight.reset(rules.pitch)
    speaker, listener = (snapshot(rules.sight, rules.pitch, seat) for seat in (2, 0))
    for seat, place in places.items():
        speaker.players[seat].position, speaker.players[seat].age = place, seat % 3
    speaker.ball.position, speaker.players[0].position, rules.sight.viewers[2].is_lost = 0j, 0j, 0
    rules.sight.plays[2].cycle = 1
    speech.speak(speaker, rules.sight.plays[2], rules.sight.viewers[2], False)
    percept = Percept.one(message=rules.sight.viewers[2].gesture.message, speaker=2)
    assert 0 < percept.message < 74**10
    speech.listen(listener, rules.sight.plays[0], rules.sight.viewers[0], percept)
    for seat in (2, 12, 15, 21):
        assert listener.players[seat].position == pytest.approx(places[seat], abs=0.57)
    assert [listener.players[seat].age for seat in (12, 13)] == [1, memory.FORGOTTEN]


def test_a_blocker_heads_for_the_dribblers_path_and_not_for_the_ball():
    _, known = position(-10 + 8j, 0j, 0j)
    cycles, point = defending.block(known.players[0], 0j, 0, np.inf)
    assert point == pytest.approx(-0.75 * cycles)
    assert cycles == 9  # it is 8.6 m from there, and after 8 cycles 8.9 m from the dribbler


def test_an_opponent_who_has_not_been_seen_for_a_while_is_feared_more():
    _, known = position(0j, 8 + 6j, 0.5 + 0j)
    each = []
    for known.players[1].age in (0, 2, 5):
        each.append(margins.margin_of(known, 0.5 + 0j, 2.0 + 0j, 15.0, -8.0))
    assert each[0] > each[1] + 0.3 > each[2] + 0.6


@pytest.mark.parametrize(("age", "is_kept"), [(4, True), (1, False)])
def test_one_who_is_missing_is_kept_out_of_sight_if_it_could_have_got_there(age, is_kept):
    rules, known = position(0j, 0j, 0j, sight="limited")
    known.players[1].position, known.players[1].age = 10 + 2j, age
    memory.take_in(known, rules.sight.viewers[0], Percept.one(looked=True))
    expected = abs(10 + 2j) * np.exp(1j * np.radians(30)) if is_kept else OFF_THE_PITCH
    assert known.players[1].position == pytest.approx(expected)


def test_the_ball_survives_being_said():
    place, velocity = speech.ball_of(speech.ball_code(-41.3 + 7.9j, 2.4 - 0.3j))
    assert place == pytest.approx(-41.3 + 7.9j, abs=0.05)
    assert velocity == pytest.approx(2.4 - 0.3j, abs=0.02)


def test_players_with_real_senses_know_their_places_the_ball_and_each_others_passes():
    game = game_of(Soccer(sight="limited"), Player(script=0), tick_by_tick=True)
    sight, pitch, seats = game.rules.sight, game.rules.pitch, np.arange(22)
    own, ball, widths, told = [], [], set(), 0
    for _ in range(1000):
        game.play()
        if pitch.play.mode == Mode.PLAY_ON:
            errors = abs(sight.players.position[23 * seats] - pitch.players.position)
            gaps = abs(pitch.players.position[:, None] - pitch.players.position)
            own += list(errors[np.sort(gaps)[:, 1] > 1.5])  # a bump misleads for a few cycles
            ball += list(abs(sight.balls.position - pitch.ball.position))
            widths |= set(sight.heads.gesture.width)
            told += np.sum((sight.plays.receiver == seats) & (sight.percepts.message % 4 == 2))
    assert 0.01 < np.median(own) < np.percentile(own, 99) < 0.25
    assert 0.01 < np.median(ball) < 0.25
    assert widths == {1, 2, 3}
    assert told > 10
