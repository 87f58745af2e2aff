import random
import re
import shutil
import socket
import subprocess

import numpy as np
import pytest

import sandlot
from helpers import game_of, train
from recorded_server import RecordedServer, traffic, without
from sandlot.core.player import Player
from sandlot.deploy.rcssserver import connections, side
from sandlot.deploy.rcssserver.announcements import Announcements
from sandlot.deploy.rcssserver.coach import Coach
from sandlot.deploy.rcssserver.shoot_out import ShootOut
from sandlot.engines.rcss import messages
from sandlot.engines.rcss.commands import command_of
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.percepts import Percept
from sandlot.engines.rcss.pitch import LEFT, RIGHT, Mode, new_pitch
from sandlot.worlds.soccer.world import Soccer

NUMBER = r"-?\d+\.\d+"
LEGAL = re.compile(
    rf"(\((dash|kick|move) {NUMBER} {NUMBER}\)|\((turn|tackle|catch) {NUMBER}( on)?\)"
    rf"|\(dash \(l {NUMBER} {NUMBER}\) \(r {NUMBER} {NUMBER}\)\))?"
    rf"\(turn_neck {NUMBER}\)(\(change_view (narrow|normal|wide)\))?"
    r'(\(attentionto (off|our [1-3])\))?(\(say "[\w ().+*/?<>-]{10}"\))?(\(done\))?'
)
OPTIONS = {"keepaway": {"episodes": 3}, "soccer": {"team_size": 3}}


def visit(world, cycles=None, player="random", welcomes=None, **options):
    recorded = traffic(world)
    with RecordedServer(welcomes or recorded[0], recorded[1] if cycles is None else cycles) as it:
        return sandlot.connect(world, player, port=it.port, **OPTIONS[world], **options), it


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connections, "SILENCE", 1.5)


@pytest.mark.parametrize("hidden", ["fullstate", "see", "think"])
def test_keepers_report_the_referees_hold_times(hidden):
    result, server = visit("keepaway", without(hidden, traffic("keepaway")[1]))
    assert result.ticks == 208 - 42  # the first episode was joined under way
    assert result.metrics["hold_seconds"].mean == pytest.approx((8.6 + 4.3 + 3.7) / 3)
    assert result.senses == ("see" if hidden == "fullstate" else "fullstate")
    assert (result.missed_share, result.illegal_commands) == (0, 0)
    answers = [text for cycle in server.answers for text in cycle]
    assert all(map(LEGAL.fullmatch, answers))
    assert any("(kick" in text for text in answers)
    assert any("(say" in text for text in answers) == (hidden == "fullstate")
    assert all("(done)" in text for text in answers) == (hidden != "think")


@pytest.mark.parametrize("world", OPTIONS)
def test_players_know_where_they_are_from_the_flags_on_either_side(world, monkeypatch):
    cycles, errors, perceive = traffic(world)[1], [], side.Side.perceive
    truths = iter(cycles)

    def spy(own, inboxes):
        began = perceive(own, inboxes)
        shown = [it for it in next(truths)[0] if it.startswith("(fullstate") and own.calls.time]
        for real in messages.full_state(messages.read(shown[0].encode()))[3] if shown else ():
            if real.side == own.calls.left:
                known = own.clients[real.number - 1]._known
                believed = known.players[known.me].position
                errors.append(abs(believed - real.position * (1 if real.side == "l" else -1)))
        return began

    monkeypatch.setattr(side.Side, "perceive", spy)
    visit(world, without("fullstate", cycles), "random" if world == "keepaway" else "hand-coded")
    assert len(errors) > 500
    assert np.median(errors) < 0.15


def test_a_match_ends_with_the_score_as_our_side_sees_it():
    cycles = without("fullstate", traffic("soccer")[1])
    cycles[-20][1].insert(0, "(hear 190 referee goal_r_1)")
    result, _ = visit("soccer", cycles, "hand-coded")
    assert (result.score, result.metrics["goal_difference"].mean) == ((1, 0), 1)


def test_the_simulator_turns_a_recorded_matchs_percepts_into_the_clients_commands(monkeypatch):
    cycles, given, perceive = without("fullstate", traffic("soccer")[1]), [], side.Side.perceive

    def spy(own, inboxes):
        began = perceive(own, inboxes)
        sight = own._rules.game.sight
        given.append((np.array(sight.percepts[:3]), np.array(sight.players[:18].type)))
        return began

    monkeypatch.setattr(side.Side, "perceive", spy)
    answers = visit("soccer", cycles, "hand-coded")[1].answers
    world = Soccer(team_size=3, sight="limited", player_types=False)
    game, commands = game_of(world, Player(script=0), tick_by_tick=True), []
    for percepts, types in given:
        np.asarray(game.rules.sight.players)["type"][:18] = types
        percepts["is_given"] = True
        np.asarray(game.rules.sight.percepts)[:3] = percepts
        game.play()
        commands.append([worded(it) for it in game.rules.sight.viewers[2::-1]])
    assert len(answers) > 150
    assert any("(kick" in it for cycle in answers for it in cycle)
    for sent, simulated in zip(answers[:-1], commands[1:], strict=True):
        assert [
            re.sub(r"\((change_view|attentionto|done)[^)]*\)", "", it) for it in sent
        ] == simulated


def worded(viewer):
    order, gesture = viewer.order, viewer.gesture
    text = messages.command_text(command_of(order))
    said = f'(say "{messages.word_of(int(gesture.message))}")' * bool(gesture.message)
    return f"{text}(turn_neck {gesture.neck_turn:.1f}){said}"


@pytest.mark.parametrize("hidden", ["fullstate", "nothing"])
def test_a_player_knows_nothing_that_only_a_team_mate_was_sent(hidden):
    cycles = without(hidden, traffic("soccer")[1])
    usual = visit("soccer", cycles, "hand-coded")[1].answers
    for cycle in cycles[5:-1]:
        cycle[0] = [it for it in cycle[0] if it.startswith(("(think", "(sense_body"))]
    cycles[30][0].insert(0, "(hear 999 referee free_kick_l)")
    changed = visit("soccer", cycles, "hand-coded")[1].answers
    assert [it[1:] for it in changed] == [it[1:] for it in usual]
    assert [it[0] for it in changed] != [it[0] for it in usual]


@pytest.mark.parametrize("learner", ["q", "ppo"])
def test_an_exported_run_plays_as_one_process_that_the_leagues_script_starts(learner):
    pytest.importorskip("torch")
    run = train("soccer", learner, episodes=1, team_size=3, half_seconds=5)
    folder = sandlot.export(run, "rcssserver", name="Aces")
    shutil.rmtree(run.path)
    assert sorted(it.name for it in folder.iterdir()) == ["kill", "run", "start", "start.sh"]
    welcomes, cycles = traffic("soccer")
    with RecordedServer(welcomes[1:2], [it[1:2] for it in without("fullstate", cycles)]) as server:
        words = [folder / "start.sh", "-p", str(server.port), "-u", "2"]
        said = subprocess.run(words, capture_output=True, text=True, timeout=300)
    assert re.fullmatch(r"Aces 2: \d+ cycles, 0 missed, 0 illegal commands.\n", said.stdout), said
    assert sum("(dash" in text for (text,) in server.answers) > 20
    with pytest.raises(sandlot.SandlotError, match="cannot be named"):
        sandlot.export("hand-coded", "rcssserver", name="a;b")


def test_the_coach_gives_each_player_a_type_of_its_own_and_replaces_three_who_are_booked():
    coach, said = Coach("r", 11), []
    for number in range(18):
        text = f"(player_type (id {number})(dash_power_rate {0.005 + number / 1e4})(effort_max 1))"
        said += coach.answer(messages.read(text.encode()))
    types = dict(map(int, re.findall(r"\d+", it)) for it in said)
    assert sorted(types) == list(range(1, 12))
    assert sorted(types.values()) == list(range(7, 18))
    assert types[11] == 17  # the centre-forward has the fastest
    calls = ["yellow_card_l_2", *(f"yellow_card_r_{number}" for number in (4, 5, 6, 7))]
    answers = [coach.answer(messages.read(f"(hear 9 referee {it})".encode())) for it in calls]
    assert answers == [[], *([f"(change_player_type {n} {10 - n})"] for n in (4, 5, 6)), []]


def damaged(text, rng):
    cut, place = rng.randrange(len(text)), rng.randrange(len(text))
    junk = rng.choice(
        ["(", ")", " ", "-", "99999", "0", "nan", "1e-999", '"', "\xff", "(p", "9" * 40]
    )
    number = rng.choice(["0", "-1", "999999", "99", "1e-300"])
    return rng.choice(
        [
            text[:cut],
            text[:cut] + ")",
            text[:cut] + junk + text[place:],
            re.sub(r"-?[\d.]+", lambda it: number if rng.random() < 0.1 else it[0], text),
            f"(novelty {text})",
        ]
    )[:8000]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("hidden", ["fullstate", "nothing"])
@pytest.mark.parametrize("world", OPTIONS)
def test_lost_repeated_cut_and_unknown_messages_never_stop_the_client(world, hidden, seed):
    rng, cycles = random.Random(seed), without(hidden, traffic(world)[1])
    for box in (box for cycle in cycles for box in cycle):
        sound = [it for it in box if it.startswith("(think") or " referee " in it]
        others = [it for it in box if it not in sound]
        copies = [it for it in others for _ in range(rng.choice([0, 1, 1, 2]))]
        box[:] = [damaged(it, rng) if rng.random() < 0.4 else it for it in copies] + sound
    result, server = visit(world, cycles, "hand-coded")
    assert result.episodes == OPTIONS[world].get("episodes", 1)
    assert all(LEGAL.fullmatch(text) for cycle in server.answers for text in cycle)


def test_a_server_that_dies_is_named_and_what_was_learned_is_saved(impatient):
    start = train("keepaway", episodes=1)
    with pytest.raises(sandlot.SandlotError, match=r"silent. 2 episodes played. What .* in more"):
        visit("keepaway", traffic("keepaway")[1][:-10], start, learn=True, out="more")
    before, after = (it.squads["player"].tensors["weights"] for it in (start, sandlot.load("more")))
    assert (before != after).any()
    assert sandlot.load("more").curve()["ticks"][-1] == 171 - 42
    assert sandlot.evaluate("keepaway", "more", episodes=2, sight="exact").episodes == 2


@pytest.mark.parametrize(
    ("learner", "settings"),
    [("q-net", {}), ("ppo", {}), ("ppo", {"network": "gru", "central_critic": True})],
)
def test_a_network_learns_on_a_server_and_its_run_goes_on_in_the_simulator(learner, settings):
    pytest.importorskip("torch")
    small = {"learner": {"hidden": [8], "batch": 2, **settings}}
    start = train("keepaway", learner, episodes=5, settings=small)
    visit("keepaway", player=start, learn=True, out="more")
    before, after = (it.squads["player"].tensors for it in (start, sandlot.load("more")))
    assert (before["weight.0"] != after["weight.0"]).any()
    assert sandlot.resume("more", ticks=500).curve()["ticks"][-1] >= 500


def test_the_default_soccer_run_goes_on_on_a_server_without_the_true_state():
    pytest.importorskip("torch")
    start = train("soccer", episodes=1, team_size=3, half_seconds=5, settings={"learner.batch": 2})
    visit("soccer", player=start, learn=True, out="more")
    learner = sandlot.load("more").plan.learner
    assert (learner.central_critic, learner.team_reward) == (False, False)


def test_a_learner_that_needs_the_simulator_is_refused_on_a_server():
    pytest.importorskip("torch")
    start = train("keepaway", "vdn", episodes=1)
    with pytest.raises(sandlot.SandlotError, match="vdn learns only in the simulator"):
        sandlot.connect("keepaway", start, learn=True)


def test_no_server_is_named(impatient):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(sandlot.SandlotError, match=r"No rcssserver answers at 127\.0\.0\.1"):
            sandlot.connect("keepaway", "hold", port=deaf.getsockname()[1])


@pytest.mark.parametrize(
    ("welcomes", "message"),
    [
        (["(error no_more_team_or_player_or_goalie)"], "Is the team full"),
        (["(init l 4 play_on)"], "Others are playing as keepers"),
        ([f"(init r {number} play_on)" for number in (1, 2, 3)], "keepers must join first"),
    ],
)
def test_a_side_that_cannot_join_is_told_why(welcomes, message):
    with pytest.raises(sandlot.SandlotError, match=message):
        visit("keepaway", [], welcomes=welcomes)


def test_a_server_that_plays_the_other_game_is_refused_and_left():
    with (
        RecordedServer(*traffic("keepaway")) as server,
        pytest.raises(sandlot.SandlotError, match="server::keepaway=false"),
    ):
        sandlot.connect("soccer", "random", port=server.port, team_size=3)
    assert server.goodbyes == 3


def test_a_message_survives_being_said():
    percept, number = Percept.one(), 2**62 - 12_345
    heard = messages.read(f'(hear 7 -20 our 2 "{messages.word_of(number)}")'.encode())
    messages.write_percept(
        percept, [heard], messages.Names("Us", 0, lambda _, shirt: shirt - 1, {})
    )
    assert (percept.message, percept.speaker) == (number, 1)


def test_fouls_cards_and_penalties_are_followed():
    pitch = new_pitch(Parameters.one(), 1, 1)
    calls = Announcements(pitch.play, pitch.players, "r")
    for call in ("play_on", "foul_charge_l", "yellow_card_l_4"):
        calls.hear(call)
    assert (pitch.play.mode, pitch.play.side) == (Mode.FOUL_CHARGE, RIGHT)
    for call in ("penalty_onfield_l", "penalty_setup_r", "penalty_setup_r", "penalty_ready_r"):
        calls.hear(call)
    assert (calls.shoot_out, calls.shooting, calls.attempts) == ("ready", LEFT, [1, 0])


def test_each_player_works_out_the_same_order_of_penalty_takers():
    pitch, takers = new_pitch(Parameters.one(), 3, 0), []
    calls = Announcements(pitch.play, pitch.players, "l")
    calls.hear("red_card_l_3")
    for call in ("penalty_setup_l", "penalty_setup_l", "penalty_setup_r") * 4:
        calls.hear(call)
        takers += [it for it in (1, 2, 3, 4) if ShootOut(calls, it, None).is_next(4)]
    assert takers == [4] * 3 + [2] * 3 + [1] * 3 + [4] * 3
