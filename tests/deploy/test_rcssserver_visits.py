"""Shoot-outs, cards, and visits that must be refused."""

from pathlib import Path

import pytest

import sandlot
from helpers import train
from recorded_server import RecordedServer, traffic, without
from sandlot.deploy.rcssserver import connections, settings


def match(cycles, welcomes=None, **options):
    with RecordedServer(welcomes or traffic("soccer")[0], cycles) as server:
        return sandlot.connect("soccer", "random", port=server.port, team_size=3, **options)


def announce(cycle, call):
    for box in cycle:
        box.insert(0, f"(hear 999 referee {call})")


@pytest.mark.parametrize(
    ("kicks", "verdict", "score", "outcome", "words"),
    [
        ("score_r miss_l score_r score_l", "winner_r", (2, 1), "won", "won: 2 for, 1 against"),
        ("miss_r score_l", "winner_l", (0, 1), "lost", "lost: 0 for, 1 against"),
        ("score_r score_l", "draw", (1, 1), "drawn", "drawn: 1 for, 1 against"),
        ("miss_r miss_l", "winner_r", (0, 0), "won", "won on the toss of a coin: 0 for, 0 against"),
    ],
)
def test_a_shoot_out_is_reported_as_our_side_sees_it(kicks, verdict, score, outcome, words):
    cycles = without("fullstate", traffic("soccer")[1])  # we are on the right
    calls = [call for kick in kicks.split() for call in (f"setup_{kick[-1]}", kick, kick)]
    for cycle, call in zip(cycles[-40:], [*calls, verdict]):
        announce(cycle, f"penalty_{call}")
    result = match(cycles)
    assert result.as_json()["shoot_out"] == {"score": score, "outcome": outcome}
    assert result.result() == f"The score: 0 for, 0 against. The shoot-out was {words}."
    assert result.metrics["win_rate"].mean == (outcome == "won")


def test_a_player_who_is_sent_off_is_not_waited_for(monkeypatch):
    cycles, waits = without("fullstate", traffic("soccer")[1]), []
    announce(cycles[-40], "red_card_r_2")
    announce(cycles[-40], "red_card_l_3")
    for cycle in cycles[-40:]:
        cycle[1] = None
    listen = connections.Connections._listen
    monkeypatch.setattr(
        connections.Connections, "_listen", lambda *it: listen(*it) or waits.append(it)
    )
    result = match(cycles)
    assert (result.episodes, result.shoot_out) == (1, None)
    assert len(waits) < 10  # of the 40 cycles


def test_waiting_for_the_other_team_does_not_use_up_the_match(monkeypatch):
    cycles = traffic("soccer")[1]
    usual = match(cycles)
    monkeypatch.setattr(settings, "LONGEST_EPISODE", usual.ticks + 10)
    assert match([cycles[0]] + [cycles[1]] * 50 + cycles[1:]).ticks == usual.ticks


def test_a_match_that_has_begun_is_not_joined():
    with pytest.raises(sandlot.SandlotError, match=r"already kicked off.*connect_wait"):
        match([], [f"(init r {number} play_on)" for number in (1, 2, 3)])


@pytest.mark.parametrize("how", ["settings", "config"])
@pytest.mark.parametrize(
    ("world", "name", "value"),
    [
        ("keepaway", "vs", "random"),
        ("keepaway", "seats.4", "random"),
        ("keepaway", "world.sight", "limited"),
        ("keepaway", "world.visible_angle", 360),
        ("keepaway", "world.dropped_commands", 0.1),
        ("soccer", "world.half_seconds", 10),
        ("soccer", "world.time_limit", 10),
        ("soccer", "world.sight", "limited"),
        ("soccer", "world.reward", "goals"),
        ("soccer", "world.progress_reward", 1),
        ("soccer", "world.imitation_reward", 1),
    ],
)
def test_a_setting_that_a_server_would_ignore_is_refused(world, name, value, how):
    Path("my.toml").write_text(f"{name} = {value!r}")
    options = {how: "my.toml" if how == "config" else {name: value}}
    with pytest.raises(sandlot.SandlotError, match=f"{name} has no effect on a server"):
        settings.arrange_visit(world, "random", False, options)


@pytest.mark.parametrize(
    "options", [{"vs": "random"}, {"sight": "exact"}, {"seats": {3: "random"}}]
)
def test_so_is_a_keyword(options):
    with RecordedServer([], []) as server, pytest.raises(sandlot.SandlotError, match="no effect"):
        sandlot.connect("keepaway", "random", port=server.port, **options)


def test_a_run_keeps_the_settings_that_it_was_trained_with():
    run = train("keepaway", episodes=1, dropped_commands=0.1, vs="random", size=25)
    for player, options in ((run, {}), ("hold", {"config": run.path / "run.toml"})):
        assert settings.arrange_visit("keepaway", player, False, options)[0].world.size == 25
    Path("my.toml").write_text("learner.gamma = 0.5")
    with pytest.raises(sandlot.SandlotError, match=r"learner\.gamma has no effect"):
        settings.arrange_visit("keepaway", run, True, {"config": "my.toml"})
    paid = settings.arrange_visit("soccer", "random", True, {"reward": "goals"})[0]
    assert paid.world.reward == "goals"


@pytest.mark.parametrize(
    ("game", "cycles", "options", "message"),
    [
        ("soccer", 5, {}, "server::keepaway=true"),
        ("keepaway", 5, {"size": 30}, "server::keepaway_length=30"),
        ("keepaway", 0, {}, r"silent\. 0 episodes played\.$"),
    ],
)
def test_a_start_that_fails_leaves_no_run(monkeypatch, game, cycles, options, message):
    monkeypatch.setattr(connections, "SILENCE", 1.5)
    start = train("keepaway", episodes=1, out="start", **options)
    with (
        RecordedServer(traffic("keepaway")[0], traffic(game)[1][:cycles]) as server,
        pytest.raises(sandlot.SandlotError, match=message),
    ):
        sandlot.connect("keepaway", start, port=server.port, learn=True, **options)
    assert [it.name for it in Path().iterdir()] == ["start"]
