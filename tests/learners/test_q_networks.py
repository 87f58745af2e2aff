import math

import numpy as np
import pytest

import sandlot
from helpers import Chain, room, train
from sandlot.core.player import Team
from sandlot.learners.deep.q_networks.settings import Autoencoder
from sandlot.maths.streams import Stream
from sandlot.training.session import Session

torch = pytest.importorskip("torch")

from sandlot.learners.deep.q_networks.trainers import autoencoder_loss  # noqa: E402

SMALL = {"batch": 200, "minibatch": 50, "epsilon": 0.6}


def test_the_q_network_reaches_the_known_values_of_a_small_mdp():
    run = train(
        Chain,
        "q-net",
        episodes=16_000,
        settings={"learner": {**SMALL, "gamma": 0.9, "learning_rate": 0.02}},
    )
    policy = run.player(Chain(), [0])[0].policy
    for number, ticks in enumerate((5, 3, 1)):
        policy.choose(room(number), Stream.one())
        assert policy.outputs == pytest.approx([3, 10 * 0.9**ticks], abs=0.3)


@pytest.mark.parametrize(("gamma", "rooms"), [(0.9, 3), (0.6, 0)])
def test_the_autoencoder_takes_the_action_of_highest_q(gamma, rooms):
    settings = {
        "learner": {**SMALL, "gamma": gamma, "pretraining_steps": 20, "learning_rate": 0.02}
    }
    run = train(Chain, "autoencoder", episodes=10_000, settings=settings)
    assert sandlot.evaluate(Chain, run, episodes=2).metrics["room"].mean == rooms


def test_the_autoencoders_loss_is_that_worked_out_by_hand():
    # The unit is at 0.5 for both inputs, and so both are restored as 2 * 0.5 + 1.
    encoder, decoder = torch.nn.Linear(1, 1), torch.nn.Linear(1, 1)
    for layer, numbers in ((encoder, [0.0, 0.0]), (decoder, [2.0, 1.0])):
        torch.nn.utils.vector_to_parameters(torch.tensor(numbers), layer.parameters())
    settings = Autoencoder(weight_penalty=0.1, sparsity=0.2, sparsity_penalty=3.0)
    loss = autoencoder_loss(torch.tensor([[1.0], [5.0]]), encoder, decoder, settings)
    divergence = 0.2 * math.log(0.2 / 0.5) + 0.8 * math.log(0.8 / 0.5)
    assert loss.item() == pytest.approx((1 + 9) / 2 + 0.1 * 4 / 2 + 3 * divergence)


def test_pretraining_makes_each_layer_sparse():
    learner = Autoencoder(sparsity_penalty=30.0, pretraining_steps=300, device="cpu")
    trainer, values = (
        learner.trainer(Team.of(Chain(), 0, 1), 0, None),
        torch.linspace(-2, 2, 200)[:, None],
    )
    trainer.pretrain(values)
    for layer in trainer.playing.module.networks[0].layers[:2]:
        values = layer(values).sigmoid()
        assert values.mean().item() == pytest.approx(0.1, abs=0.03)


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
