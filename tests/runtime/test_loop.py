import numpy as np
import pytest

from helpers import GO_ON, Chain, diarist, diary, game_of, play
from sandlot.core.player import OUTSIDE, Player
from sandlot.runtime.game import Game, Purpose
from sandlot.runtime.loop import Pause
from sandlot.runtime.random_player import RANDOM


def test_rewards_and_discounts_add_up_between_decisions():
    player = diarist(0.5, GO_ON)
    play(game_of(Chain(), player), 1)
    log = diary(player)
    assert log.ticks.tolist() == [2, 2, 2]
    assert log.reward.tolist() == [0, 0, 5]  # the 10 comes in the second tick
    assert log.discount.tolist() == [0.25, 0.25, 0]
    assert log.before.tolist() == [0, 1, 2]
    assert log.last.tolist() == [0, 0, 1]


def test_a_time_limit_bootstraps_from_the_true_last_observation():
    player = diarist(0.5, GO_ON)
    play(game_of(Chain(time_limit=3), player), 1)
    last = diary(player)[-1]
    assert (last.before, last.after, last.ticks, last.discount, last.last) == (1, 2, 1, 0.5, 1)


def test_an_ending_at_the_time_limit_is_an_ending():
    player = diarist(0.5, GO_ON)
    game = game_of(Chain(time_limit=6), player)
    play(game, 1)
    assert diary(player)[-1].discount == 0
    assert not game.buffers.seats[0].truncated


def test_no_transition_spans_two_episodes():
    player = diarist(1.0, GO_ON)
    play(game_of(Chain(), player), 2)
    assert diary(player).before.tolist() == [0, 1, 2, 0, 1, 2]


def test_an_external_seat_is_asked_at_each_decision_and_told_of_its_end():
    game = game_of(Chain(), OUTSIDE)
    game.play()
    asked = []
    while game.buffers.clock.playing:
        asked.append(game.buffers.clock.tick)
        game.buffers.seats[0].action = GO_ON
        assert game.play() == Pause.OUTSIDE
    assert asked == [0, 2, 4]
    assert game.collect().rewards.tolist() == [[10]]


def test_an_illegal_action_raises_through_the_compiled_loop():
    with pytest.raises(ValueError, match="not legal"):
        play(game_of(Chain(), diarist(1.0, action=2)), 1)


def test_each_episode_draws_a_lineup():
    game = Game(Chain(), [Player(script=0), diarist(1.0, action=0)], [[(0, 0)], [(1, 0)]])
    game.start(0, Purpose.TRAINING)
    assert np.mean(play(game, 2000).rewards == 10) == pytest.approx(0.5, abs=0.04)


def test_evaluation_meets_other_episodes_than_training_with_the_same_seed():
    game = game_of(Chain(), RANDOM)
    evaluated = play(game, 50).ticks
    game.start(0, Purpose.TRAINING)
    assert play(game, 50).ticks.tolist() != evaluated.tolist()
