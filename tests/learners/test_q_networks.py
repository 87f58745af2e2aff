import math

import numpy as np
import pytest

from helpers import Chain, chain_trainer, game_of, play, room, train
from sandlot.core.player import Team
from sandlot.learners.deep.q_networks.learners import Autoencoder, QNetwork
from sandlot.training.session import Session

torch = pytest.importorskip("torch")

from sandlot.learners.deep.q_networks import losses  # noqa: E402

SMALL = {"batch": 200, "minibatch": 50, "epsilon": 0.6}


def values_in(rater, rooms):
    rows = []
    for number in rooms:
        rater.rate(room(number))
        rows.append(rater.values.copy())
    return np.array(rows)


def test_the_q_network_reaches_the_known_values_of_a_small_mdp():
    learner = QNetwork(gamma=0.9, **SMALL)
    trainer = chain_trainer(learner)
    play(game_of(Chain(), trainer.player()), 12_000, trainer)
    rater = learner.frozen(Team.of(Chain(), 0, 1), trainer.policy()).policy
    expected = [[3, 10 * 0.9**ticks] for ticks in (5, 3, 1)]
    assert values_in(rater, range(3)) == pytest.approx(np.array(expected), abs=0.3)


@pytest.mark.parametrize(("gamma", "reward"), [(0.9, 10), (0.6, 3)])
def test_the_autoencoder_takes_the_action_of_highest_q(gamma, reward):
    learner = Autoencoder(gamma=gamma, pretraining_steps=20, **SMALL)
    trainer = chain_trainer(learner)
    play(game_of(Chain(), trainer.player()), 8000, trainer)
    player = learner.frozen(Team.of(Chain(), 0, 1), trainer.policy())
    assert play(game_of(Chain(), player), 1).rewards[0, 0] == reward


def test_the_compiled_sigmoid_network_agrees_with_pytorch():
    trainer = chain_trainer(QNetwork(hidden=(5, 4)))
    network = trainer.networks["q"]
    network.state[0] = torch.linspace(-1, 1, network.state.shape[1]).mul(40).sin()
    states = torch.tensor([[-2.0], [2.0]])  # the ends of the feature's range
    expected = losses.q_values(network.layers, states, torch.ones(2, 2, dtype=bool))
    rater = trainer.player().policy.rater
    assert values_in(rater, (0, 3)) == pytest.approx(expected.numpy(), abs=1e-5)


def test_the_autoencoders_loss_is_that_worked_out_by_hand():
    # The unit is at 0.5 for both inputs, and so both are restored as 2 * 0.5 + 1.
    layers = [(torch.zeros(1, 1), torch.zeros(1)), (torch.full((1, 1), 2.0), torch.ones(1))]
    loss = losses.autoencoder_loss(torch.tensor([[1.0], [5.0]]), 0.1, 0.2, 3.0, layers)
    divergence = 0.2 * math.log(0.2 / 0.5) + 0.8 * math.log(0.8 / 0.5)
    assert float(loss) == pytest.approx((1 + 9) / 2 + 0.1 * 4 / 2 + 3 * divergence)


def test_pretraining_makes_each_layer_sparse():
    trainer = chain_trainer(Autoencoder(sparsity_penalty=30.0, pretraining_steps=300))
    inputs = torch.linspace(-2, 2, 200)[:, None]
    trainer.pretrain(inputs)
    for depth in (1, 2):
        active = losses.output(trainer.networks["head"].layers[:depth], inputs).sigmoid()
        assert float(active.mean()) == pytest.approx(0.1, abs=0.03)


@pytest.mark.parametrize("learner", ["q-net", "autoencoder"])
def test_a_resumed_session_gives_the_same_bits(learner):
    plan = train("keepaway", learner, ticks=6000, settings={"learner": SMALL}).plan
    whole, stopped = Session(plan), Session(plan)
    for _ in stopped.play():
        if stopped.curve.ticks > 2000:
            break
    resumed = Session(plan, stopped.checkpoint())
    for session in (whole, resumed):
        list(session.play())
    one, other = (it.checkpoint().squads["player"].tensors for it in (whole, resumed))
    assert all(np.array_equal(one[name], other[name]) for name in one)
