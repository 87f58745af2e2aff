import json

import pytest

import sandlot
from helpers import command


def test_rivals_meet_from_both_sides_and_are_rated():
    result = sandlot.tournament("tanks", ["tracker", "spinbot", "walls"], episodes=60)
    assert list(result.ratings) == ["walls", "spinbot", "tracker"]
    assert result.ratings["walls"].low > result.ratings["spinbot"].high
    first = sandlot.evaluate("tanks", "spinbot", vs="tracker", episodes=60).metrics["win_rate"]
    second = sandlot.evaluate("tanks", "tracker", vs="spinbot", episodes=60).metrics["win_rate"]
    assert result.table["spinbot"]["tracker"].mean == pytest.approx(
        (first.mean + 1 - second.mean) / 2
    )
    assert "walls" not in result.table["walls"]


def test_winning_a_few_rounds_out_of_a_few_is_no_certainty():
    result = sandlot.tournament("tanks", ["walls", "sittingduck"], episodes=3)
    assert result.table["walls"]["sittingduck"].low < 0.5
    assert result.ratings["walls"].low < result.ratings["walls"].mean


def test_partners_who_keep_different_sides_do_worse_together():
    result = sandlot.tournament("intersection", ["blind-left", "blind-right"], episodes=30)
    left = result.table["blind-left"]
    assert result.cross_play
    assert left["blind-right"].high < left["blind-left"].low
    assert left["blind-right"] == result.table["blind-right"]["blind-left"]


def test_in_keepaway_the_keepers_are_mixed_and_takers_are_ranked_the_other_way():
    done = command(
        "tournament", "keepaway", "hold", "hand-coded", "random", "--episodes", 50, "--json"
    )
    answer = json.loads(done.stdout)
    alone = sandlot.evaluate("keepaway", "hold", episodes=50).metrics["hold_seconds"]
    assert answer["table"]["hold"]["hold"]["mean"] == pytest.approx(alone.mean)
    assert list(answer["ratings"]) == ["hand-coded", "random", "hold"]
    takers = sandlot.tournament(
        "keepaway", ["random", "all-to-ball", "slides"], role="taker", episodes=20
    )
    assert [it.mean for it in takers.ratings.values()] == sorted(
        it.mean for it in takers.ratings.values()
    )


@pytest.mark.parametrize("players", [["walls"], ["walls", "walls"]])
def test_too_few_players_are_refused(players):
    with pytest.raises(sandlot.SandlotError, match="2 to 64 players, each once"):
        sandlot.tournament("tanks", players)
