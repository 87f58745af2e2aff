from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import sandlot
from helpers import game_of, train
from sandlot.core.player import OUTSIDE
from sandlot.worlds.corridor.agents import Action
from sandlot.worlds.corridor.floor_plan import PAPER
from sandlot.worlds.corridor.senses import Seen, squares_in_view, view_in
from sandlot.worlds.corridor.world import Corridor

FORWARD, BACKWARD, LEFT, RIGHT, STOP = Action
RING = """\
++{}++
++.....++
..#####..
++.....++
++.....++
"""


def ring(top, seed=0, **settings):
    """The clockwise agent faces right, and the anticlockwise one left."""
    game = game_of(Corridor(map=RING.format(top), **settings), OUTSIDE, seed)
    game.play()
    return game


def step(game, *actions):
    for seat, action in zip(game.buffers.seats, actions):
        seat.action = action
    game.play()
    return [float(seat.reward) for seat in game.buffers.seats]


def places(game):
    return [complex(game.rules.grid.squares[it.square].place) for it in game.rules.agents]


def test_the_papers_ring():
    rows = PAPER.split()
    assert (len(rows), len(rows[0]), PAPER.count("c"), PAPER.count("a")) == (17, 17, 3, 3)
    assert 17 * 17 - PAPER.count("#") == 64 + 56 - 8
    assert [len(squares_in_view(it)) for it in ("rectangle", "diamond", "cross")] == [19, 11, 7]


def test_rewards_for_moving():
    game = ring("c...a")
    assert step(game, FORWARD, BACKWARD) == [1, -1]
    assert places(game) == [3, 7]
    assert step(game, LEFT, LEFT) == [0, 0]
    assert step(game, FORWARD, FORWARD) == [-2, 0]  # into the wall; across the corridor
    assert places(game) == [3, 7 + 1j]


def test_a_corner_changes_the_way_to_go():
    game = ring("a...c")
    assert [step(game, action, STOP)[0] for action in (FORWARD, FORWARD, RIGHT, FORWARD)] == [
        1,
        0,
        0,
        1,
    ]


def test_whoever_moves_first_gets_the_square_and_either_may():
    outcomes = Counter(tuple(step(ring("c.a..", seed), FORWARD, FORWARD)) for seed in range(100))
    assert outcomes.keys() == {(1, -2), (-2, 1)}
    assert min(outcomes.values()) > 35


@pytest.mark.parametrize(
    ("top", "settings", "rewards"),
    [
        ("c.a..", {}, [2, 1]),
        ("c..a.", {}, [0, 0]),
        ("c.a..", {"conflict": "ahead"}, [2, 0]),  # the one that gives way has turned aside
        ("c.a..", {"right_of_way": "clockwise"}, [2, 1]),
        ("c.a..", {"right_of_way": "anticlockwise"}, [0, 0]),
        ("c.a..", {"active_reward": 20, "passive_reward": 10}, [20, 10]),
    ],
)
def test_stepping_into_the_inner_lane_resolves_a_conflict(top, settings, rewards):
    game = ring(top, **settings)
    assert step(game, STOP, LEFT) == [0, 0]
    assert step(game, STOP, FORWARD) == rewards
    assert step(game, STOP, STOP) == [0, 0]


def test_an_agent_sees_in_its_own_frame():
    game = ring("c.a..")
    view = view_in(game.state(1), "rectangle")
    assert view[2] == Seen.CLOCKWISE
    assert [view[right * 1j] for right in (-2, -1, 1, 2)] == [
        Seen.WALL,
        Seen.EMPTY,
        Seen.WALL,
        Seen.WALL,
    ]
    assert game.sense(1).tolist() == [1, 0, *view.values()]


def test_mirroring_the_map_swaps_the_groups_and_nothing_else():
    rng, swap = np.random.default_rng(0), {LEFT: RIGHT, RIGHT: LEFT}
    game, mirror = ring("c..a."), ring(".c..a")
    for _ in range(400):  # one moves at a time, so that the order of moves does not matter
        actions = [STOP, STOP]
        actions[rng.integers(2)] = rng.choice(5, p=[0.5, 0.1, 0.2, 0.2, 0])
        assert (
            step(mirror, *(swap.get(it, it) for it in actions[::-1])) == step(game, *actions)[::-1]
        )


def test_pushing_a_wall_counts_as_forward_moves_but_not_as_laps():
    game = ring("a...c", time_limit=30)
    for _ in range(30):
        step(game, FORWARD, FORWARD)
    laps, forward_moves = game.collect().metrics[0, 0, :2]
    assert forward_moves == 30
    assert 0 < laps < 0.1


def test_a_full_circuit_is_one_lap():
    game = ring("c..a.", time_limit=31)
    step(game, STOP, LEFT)
    step(game, STOP, FORWARD)
    for length in (6, 4, 8, 4):
        for action in [FORWARD] * length + [RIGHT]:
            step(game, action, STOP)
    for action in (FORWARD, FORWARD, STOP):
        step(game, action, STOP)
    assert game.collect().metrics[0, 0, 0] == pytest.approx(1)


def edited(line, text):
    rows = PAPER.splitlines()
    rows[line - 1] = text
    return "\n".join(rows)


@pytest.mark.parametrize(
    ("drawing", "message"),
    [
        (edited(7, "..#############."), "line 7 has 16 squares, and most have 17"),
        (edited(1, "++..a"), "line 1 has 5 squares"),
        (edited(3, "..######x######.."), "line 3, column 9 has 'x'"),
        (edited(12, "################."), "no way round .* ends at line 13"),
        (edited(9, "................c"), "line 9, column 9 must be a wall"),
        (PAPER.replace("++\n", "+.\n", 1).replace("++\n", "..\n", 1), "top right corner"),
        (PAPER.replace("a", "."), "anticlockwise starts"),
        ("." * 101 + "\n", "at most 100"),
        ("\n", "clockwise starts"),
    ],
)
def test_a_bad_map_is_refused_with_the_place(drawing, message):
    Path("map.txt").write_text(drawing)
    with pytest.raises(sandlot.SandlotError, match=f"map.txt.*{message}"):
        sandlot.describe("corridor", map="map.txt")


def test_a_map_as_windows_saves_it_is_the_same_map():
    Path("map.txt").write_bytes(b"\xef\xbb\xbf" + f"\n{PAPER}\n \n".replace("\n", " \r\n").encode())
    assert Corridor(map="map.txt") == Corridor()


def test_a_run_keeps_its_map_when_the_file_is_gone():
    Path("map.txt").write_text(RING.format("c...a"))
    run = train("corridor", map="map.txt", episodes=3)
    Path("map.txt").unlink()
    assert sandlot.load(run).plan.world.map == RING.format("c...a")


def test_numbered_maps_differ_and_each_can_be_gone_round():
    worlds = [Corridor(map=f"random {number}") for number in range(40)]
    assert len({it.map for it in worlds}) == 40
    assert Corridor(map="random-7").map == worlds[7].map
    for world in worlds[:10]:
        result = sandlot.evaluate("corridor", "hand-coded", episodes=2, map=world.map)
        assert result.metrics["laps"].mean > 1
