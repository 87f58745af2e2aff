import re
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

import sandlot
from helpers import GO_ON, Chain, chain_trainer, game_of, play, resume, room, train
from sandlot.core.player import Player, Team
from sandlot.jit.decorators import kernel
from sandlot.jit.program import Program
from sandlot.jit.records import column
from sandlot.learners.deep.ppo.learner import PPO
from sandlot.learners.deep.ppo.rollouts import estimate_advantages
from sandlot.learners.deep.rollout_buffer import NO_STEP, Step
from sandlot.maths.streams import Stream
from sandlot.nn.compiled import Network
from sandlot.runtime.game import Game
from sandlot.worlds.keepaway.world import Keepaway

SMALL = {"hidden": [16], "batch": 500, "minibatch": 100}


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def torch_network(torch, widths):
    torch.manual_seed(0)
    linears = [torch.nn.Linear(*pair) for pair in pairwise(widths)]
    tensors = {
        f"{kind}.{n}": getattr(it, kind).detach().numpy()
        for n, it in enumerate(linears)
        for kind in ("weight", "bias")
    }
    layers = [layer for it in linears for layer in (it, torch.nn.ReLU())]
    return torch.nn.Sequential(*layers[:-1]), tensors


@kernel
def forward_all(first, second, network, inputs, outputs):
    for row in range(len(inputs)):
        network.forward(inputs[row], outputs[row])
    return 0


@pytest.mark.parametrize("widths", [[44, 256, 256, 5], [3, 2], [13, 7, 1, 9, 3]], ids=str)
def test_the_compiled_forward_pass_agrees_with_pytorch(torch, widths):
    model, tensors = torch_network(torch, widths)
    rng = np.random.default_rng(0)
    centre, scale, *rows = rng.normal(size=(52, widths[0])).astype(np.float32)
    inputs, outputs = np.array(rows), np.zeros((50, widths[-1]), np.float32)
    network = Network.holding({**tensors, "centre": centre, "scale": scale}, widths)
    Program("forward", forward_all, network, inputs, outputs)()
    expected = model(torch.from_numpy((inputs - centre) * scale)).detach().numpy()
    assert outputs == pytest.approx(expected, abs=1e-5)


def test_the_written_out_backward_pass_and_adam_agree_with_pytorchs(torch):
    from sandlot.nn.mlp import MLP

    model, tensors = torch_network(torch, [4, 8, 8, 3])
    ours = MLP([4, 8, 8, 3], np.random.default_rng(0), torch.device("cpu"))
    ours.take_layers(tensors)
    adam = torch.optim.Adam(model.parameters(), 0.01, eps=1e-5)
    for step in range(1, 6):
        inputs, slope = torch.randn(20 + step, 4), torch.randn(20 + step, 3)
        adam.zero_grad()
        model(inputs).backward(slope)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        adam.step()
        ours.forward(inputs)
        ours.backward(slope)
        ours.optimiser_step(0.01, 0.5)
    expected = torch.nn.utils.parameters_to_vector(model.parameters()).detach().numpy()
    assert ours.state[0].numpy() == pytest.approx(expected, abs=1e-5)


def test_the_surrogate_is_clipped_and_illegal_actions_get_no_gradient(torch):
    from sandlot.learners.deep.ppo.losses import Samples, policy_gradient

    legal = torch.tensor([[True, True, False]] * 2)
    old_chances, ones = torch.tensor([0.5, 0.25]), torch.ones(2)  # ratios of 1 and 2
    samples = Samples(None, legal, torch.tensor([0, 0]), old_chances.log(), ones, None)
    slope = policy_gradient(torch.zeros(2, 3), samples, clip=0.2, entropy_weight=0.0)
    assert slope.numpy() == pytest.approx(np.array([[-0.25, 0.25, 0], [0, 0, 0]]))


def test_advantages_follow_each_seat_and_tell_a_time_limit_from_an_ending():
    # Seat A decides at 0 and 2, and terminates. Seat B decides at 1, and 3 is its last sight.
    steps = Step.many(
        4,
        played=[1, 1, 1, 0],
        reward=[1, 2, 4, 0],
        discount=[0.5, 0.25, 0, 0],
        next=[2, 3, NO_STEP, NO_STEP],
    )
    values, advantages = np.array([1, 1, 2, 8], np.float32), np.zeros(4, np.float32)
    estimate_advantages(4, 0, steps, values, 0.5, advantages)
    assert advantages.tolist() == [1 + 0.5 * 2 - 1 + 0.25 * 2, 2 + 0.25 * 8 - 1, 4 - 2, 0]


@pytest.mark.usefixtures("torch")
def test_a_time_limit_keeps_the_last_observation_and_does_not_train_on_it():
    world = Chain(time_limit=3)
    trainer = chain_trainer(PPO(gamma=0.5, **SMALL), world)
    play(game_of(world, trainer.player()), 50)
    steps = np.asarray(trainer.batch.steps)[: trainer.batch.fill.count]
    cut_short = steps[np.isin(steps["next"], np.flatnonzero(~steps["played"]))]
    assert set(cut_short["discount"]) == {0.5}
    assert set(trainer.batch.inputs[cut_short["next"], 0]) == {2}
    assert len(trainer.samples().actions) == steps["played"].sum() < len(steps)


@pytest.mark.usefixtures("torch")
def test_an_illegal_action_is_never_chosen_and_has_no_part_in_the_chances():
    trainer, stream = chain_trainer(PPO(**SMALL)), Stream.one()
    policy = trainer.player().policy
    assert {policy.choose(room(0, legal=(False, True)), stream) for _ in range(20)} == {GO_ON}
    assert not column(trainer.batch.steps, "log_prob").any()


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize(("gamma", "reward"), [(0.9, 10), (0.7, 3)])
def test_it_finds_the_best_policy_under_discounting_by_ticks(gamma, reward):
    # Going on is worth 10 * gamma ** 5. By decisions, 10 * 0.7 ** 2 would beat leaving for 3.
    trainer = chain_trainer(PPO(gamma=gamma, learning_rate=0.01, anneal=False, **SMALL))
    rewards = play(game_of(Chain(), trainer.player()), 10_000, trainer).rewards
    assert np.mean(rewards[-300:] == reward) > 0.9


@pytest.mark.usefixtures("torch")
def test_a_central_critic_sees_every_seat_and_the_policy_only_its_own():
    world = Keepaway()
    trainer = PPO(central_critic=True, **SMALL).trainer(Team.of(world, 3, 2), 0, None)
    game = Game(
        world,
        [Player(script=0), trainer.player()],
        [[(0, 0)] * 3 + [(1, 0), (1, 1)]],
        tick_by_tick=True,
    )
    game.play()
    everyone = trainer.batch.inputs[0, 16:].reshape(5, 16)
    for seat in range(5):
        assert everyone[seat, : len(game.sense(seat))].tolist() == game.sense(seat).tolist()
    assert trainer.policy()["weight.0"].shape == (16, 16)


@pytest.mark.usefixtures("torch")
@pytest.mark.parametrize("central_critic", [False, True])
def test_resuming_mid_batch_gives_the_same_bits(central_critic):
    settings = {"learner": {**SMALL, "anneal": False, "central_critic": central_critic}}
    broken = resume(train("keepaway", "ppo", ticks=2300, settings=settings), ticks=2700)
    whole = train("keepaway", "ppo", ticks=5000, settings=settings)
    name = "checkpoint.safetensors"
    assert (broken.path / name).read_bytes() == (whole.path / name).read_bytes()
    assert whole.squads["player"].tensors["weight.1"].any()


@pytest.mark.usefixtures("torch")
def test_a_loss_that_turns_nan_stops_the_run_and_the_last_checkpoint_is_good():
    run = train("keepaway", "ppo", ticks=3000, settings={"learner": SMALL})
    path = run.path / "run.toml"
    path.write_text(re.sub("learning_rate = .*", "learning_rate = 1e30", path.read_text()))
    with pytest.raises(sandlot.SandlotError, match=r"no longer a finite number.*learning_rate"):
        resume(run, ticks=50_000)
    saved = sandlot.load(run).checkpoint().squads["player"].tensors
    assert all(np.isfinite(array).all() for array in saved.values())
    assert sandlot.evaluate("keepaway", run, episodes=2).ticks > 0


def without_torch(*arguments):
    code = "import sys; sys.modules['torch'] = None; from sandlot.cli.main import main; main()"
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_without_pytorch_training_says_what_to_install():
    done = without_torch("train", "intersection")
    assert done.returncode == 2
    assert 'pip install ".[deep]"' in done.stderr


@pytest.mark.usefixtures("torch")
def test_without_pytorch_a_saved_policy_plays():
    run = train("keepaway", "ppo", ticks=2000, settings={"learner": SMALL})
    assert without_torch("eval", "keepaway", str(run), "--episodes", "3").returncode == 0
