"""Each learner and network solves a task that needs it. A control that lacks it fails."""

import numpy as np
import pytest

import sandlot
from helpers import Chain, train
from tasks import Apart, BestCandidate, Cue, Marked, RockPaperScissors, Stroke, Target, TwoStep

torch = pytest.importorskip("torch")

QUICK = {"hidden": [32], "batch": 1000, "minibatch": 250, "epochs": 2, "learning_rate": 0.01}


def trained(world, episodes, learner="ppo", vs=None, init=None, **settings):
    own = {"learner": QUICK | {"threads": 1} | settings}
    return train(world, learner, episodes=episodes, vs=vs, init=init, settings=own)


def score(run, **options):
    result = sandlot.evaluate(run.plan.world, run, episodes=1000, **options)
    return next(iter(result.metrics.values())).mean


@pytest.mark.parametrize(("gamma", "rooms"), [(0.9, 3), (0.7, 0)])
@pytest.mark.parametrize("learner", ["ppo", "vdn", "qmix"])
def test_it_finds_the_best_policy_under_discounting_by_ticks(learner, gamma, rooms):
    # Going on is worth 10 * gamma ** 5. By decisions, 10 * 0.7 ** 2 would beat leaving for 3.
    run = trained(Chain, 10_000, learner, gamma=gamma, batch=500, minibatch=100)
    assert score(run) == pytest.approx(rooms, abs=0.3)


@pytest.mark.parametrize("learner", ["ppo", "vdn"])
def test_a_gru_remembers_a_cue_and_an_mlp_cannot(learner):
    assert score(trained(Cue, 5000, learner, network="gru")) > 0.95
    assert score(trained(Cue, 5000, learner, network="mlp")) < 0.56


class Remembering(torch.nn.Module):
    memory_size = 8

    def __init__(self, inputs, outputs):
        super().__init__()
        self.cell, self.head = torch.nn.GRU(inputs, 8), torch.nn.Linear(8, outputs)

    def forward(self, inputs, memory):
        values, memory = self.cell(inputs, memory[None])
        return self.head(values), memory[0]


def test_a_recurrent_module_of_ones_own_remembers_it_too():
    assert score(trained(Cue, 8000, network=Remembering, learning_rate=0.03)) > 0.9


def test_qmix_represents_a_payoff_that_vdn_cannot():
    explored = {"epsilon": 1.0, "trace_decay": 0.0, "shared": False}
    assert score(trained(TwoStep, 30_000, "qmix", **explored)) == 8
    assert score(trained(TwoStep, 30_000, "vdn", **explored)) == 7


def test_rivals_are_refused_as_a_team():
    with pytest.raises(sandlot.SandlotError, match="rewards cancel out"):
        trained(RockPaperScissors, 2000, "vdn")


def test_one_network_an_agent_breaks_a_tie_that_a_shared_one_cannot():
    assert score(trained(Apart, 10_000, shared=False)) > 0.95
    assert score(trained(Apart, 10_000)) < 0.56


def test_a_choice_and_a_continuous_target_are_learned_at_once():
    run = trained(Target, 60_000, greedy=True, entropy=0.0)
    assert score(run) > 0.85  # 1 for the side, less the miss
    actions = run.policy()([[-0.8], [0.5]])
    assert actions == pytest.approx(np.array([[0, 2.6], [1, 6.5]]), abs=0.25)


def test_the_best_of_a_varying_number_of_candidates_is_taken():
    assert sandlot.evaluate(BestCandidate, "random").metrics["score"].mean < 0.25
    assert score(trained(BestCandidate, 40_000, greedy=True)) > 0.85


def test_attention_finds_the_entity_that_matters_and_an_mlp_does_not():
    assert score(trained(Marked, 20_000, network="attention", greedy=True)) > 0.95
    assert score(trained(Marked, 20_000, greedy=True)) < 0.7


def test_convolutions_tell_strokes_apart_anywhere():
    assert score(trained(Stroke, 15_000, greedy=True)) > 0.95


def test_a_league_ends_near_uniform_where_its_first_member_alone_is_exploited():
    def probabilities(run):
        return run.policy().probabilities([1.0])

    exploiter = trained(RockPaperScissors, 8000, vs="rock")
    assert probabilities(exploiter)[1] > 0.9
    steady = {"entropy": 0.1, "learning_rate": 0.002, "anneal": False}
    run = trained(RockPaperScissors, 100_000, vs=["league", "rock"], init=exploiter, **steady)
    assert probabilities(run) == pytest.approx([1 / 3] * 3, abs=0.1)


@pytest.mark.parametrize("world", [Cue, Target])
def test_imitation_reaches_its_teacher_and_ppo_goes_on_from_it(world):
    own = {"network": "gru"} if world is Cue else {"epochs": 10}
    student = trained(world, 10_000, "imitate", teacher="oracle", **own)
    assert score(student) > 0.8
    assert np.nanmax(student.curve()["agreement"]) > 0.8
    further = train(world, "ppo", init=student, episodes=1500, settings={"learner.batch": 500})
    assert (further.plan.learner.hidden, further.plan.learner.network) == (
        (32,),
        own.get("network", "mlp"),
    )
    scratch = train(world, "ppo", episodes=1500, settings={"learner.batch": 500})
    assert score(further) > score(scratch) + 0.3


def test_dagger_learns_in_the_students_own_states_and_cloning_does_not():
    def leaver(features):
        """It would go on from any room but the first, which it never leaves."""
        return int(features[0] > 0)

    def goes_on(dagger):
        settings = {"teacher": leaver, "dagger": dagger, "batch": 200, "minibatch": 50, "epochs": 4}
        settings |= {"handover": 0.01} if dagger else {}
        return (
            trained(Chain, 3000, "imitate", **settings, learning_rate=0.003)
            .policy()
            .probabilities([2])[1]
        )

    assert goes_on(dagger=True) > 0.8 > 0.5 > goes_on(dagger=False)


def test_a_run_can_be_the_teacher_and_keeps_its_memory():
    teacher = trained(Cue, 5000, network="gru")
    assert score(trained(Cue, 3000, "imitate", teacher=teacher, network="gru")) > 0.9
