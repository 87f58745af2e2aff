"""Sandlot's own networks: PyTorch and the compiled pass agree, and each keeps its symmetry."""

import numpy as np
import pytest

from sandlot import kit
from sandlot.jit.decorators import kernel
from sandlot.jit.program import Program
from sandlot.maths.streams import Stream
from sandlot.nn.architectures import NETWORKS, output_count, pair_graph, policy_graph
from sandlot.nn.choosing import Chooser
from sandlot.nn.compiled import Network
from tasks import X

torch = pytest.importorskip("torch")

from sandlot.learners.deep.models import Pass  # noqa: E402
from sandlot.nn.distributions import Heads  # noqa: E402
from sandlot.nn.modules import GraphModule, Members  # noqa: E402

PLAIN = kit.Role("plain", (X,) * 13, ("a", "b", "c"), 1, {})
RICH = kit.Role.of(
    "rich",
    [
        kit.Vector("own", (X, X)),
        kit.Entities("things", 5, (X, X)),
        kit.Image("map", 19, 12, 2),
        kit.Image("strip", 1, 4),
        kit.Vector("more", (X,)),
    ],
    [
        kit.Continuous("aim", (0, -1), (10, 1)),
        kit.Candidates("pick", 4, (X,)),
        kit.Discrete("fire", ("no", "yes")),
    ],
)
GRAPHS = {
    **{
        f"{role.name} {it}": policy_graph(role, it, [9, 6])
        for role in (PLAIN, RICH)
        for it in NETWORKS
    },
    "no hidden layer": policy_graph(PLAIN, "mlp", []),
    "pairs": pair_graph(4, [5, 3], 3),
}


def scrambled(graph):
    torch.manual_seed(0)
    module = Members([GraphModule(graph)]).requires_grad_(False)
    for layer in module.networks[0].layers:
        layer.reset_parameters()
        layer.weight *= 2
    return module


def outputs_of(module, inputs):
    """Of one seat, through time."""
    inputs, memory = torch.from_numpy(inputs), torch.zeros(1, module.memory_size)
    given = inputs[:, None] if module.memory_size else inputs
    return module(given, None, memory)[0].reshape(len(inputs), -1).numpy()


@kernel
def forward_all(first, second, network, inputs, memory, outputs):
    for row in range(len(inputs)):
        network.forward(0, inputs[row], memory, outputs[row])
    return 0


@pytest.mark.parametrize("name", GRAPHS)
def test_the_compiled_pass_agrees_with_pytorch(name):
    graph, rng = GRAPHS[name], np.random.default_rng(0)
    module = scrambled(graph)
    centre, scale, *rows = rng.normal(size=(32, graph.input.size)).astype(np.float32)
    inputs, outputs = np.array(rows), np.zeros((30, graph.output.size), np.float32)
    inputs[7] = centre  # no entity is there
    network = Network.holding(graph, {**module.saved(), "centre": centre, "scale": scale})
    Program(
        "forward", forward_all, network, inputs, np.zeros(graph.memory_size, np.float32), outputs
    )()
    assert outputs == pytest.approx(outputs_of(module, (inputs - centre) * scale), abs=1e-4)
    assert outputs.std(axis=0).max() > 0.001


def test_the_gru_is_pytorchs():
    module = scrambled(policy_graph(PLAIN, "gru", []))
    from_input, from_memory, head = module.networks[0].layers
    reference = torch.nn.GRU(13, module.memory_size).requires_grad_(False)
    weights = from_input.weight, from_memory.weight, from_input.bias, from_memory.bias
    reference.load_state_dict(dict(zip(reference.state_dict(), weights)))
    inputs = torch.randn(20, 13)
    expected = head(torch.cat([inputs, reference(inputs)[0]], 1))
    assert outputs_of(module, inputs.numpy()) == pytest.approx(expected.numpy(), abs=1e-5)


def test_entities_have_no_order_the_absent_do_not_count_and_candidates_take_their_scores_along():
    module, rng = scrambled(GRAPHS["rich attention"]), np.random.default_rng(0)
    inputs = rng.normal(size=(3, len(RICH.features))).astype(np.float32)
    inputs[1:] = inputs[0]
    parts = RICH.split(inputs)
    parts["things_mask"][:] = 1, 1, 0, 1, 0
    parts["things"][1], parts["pick"][1] = (
        parts["things"][0, [3, 0, 4, 1, 2]],
        parts["pick"][0, ::-1],
    )
    parts["things"][1, [2, 4]] = 9.0
    parts["things"][2, 0] = 9.0
    first, shuffled, changed = outputs_of(module, inputs)
    assert len(first) == output_count(RICH) == 4 + 2 + 2 * 2
    assert shuffled == pytest.approx([*first[3::-1], *first[4:]], abs=1e-5)
    assert changed != pytest.approx(first, abs=1e-3)


def test_draws_follow_the_distribution_that_pytorch_judges_them_by():
    outputs = np.array([0, 1, 5, 2, 0, -1, 0.5, 0, -1, -2], np.float32)
    legal, stream = np.array([1, 1, 0, 1, 1, 1], bool), Stream.one()
    actions = np.zeros((2000, 4), np.float32)
    for action in actions:
        Chooser(greedy=False).act(outputs, legal, RICH.control_ranges(), action, stream)
    normals = torch.distributions.Normal(torch.tensor([7.5, 0]), torch.tensor([5 / np.e, np.e**-2]))
    pick = torch.distributions.Categorical(logits=torch.tensor([0, 1, -1e9, 2]))
    fire = torch.distributions.Categorical(logits=torch.tensor([0.0, -1]))
    assert actions[:, :2].mean(0) == pytest.approx(normals.mean.numpy(), abs=0.15)
    assert actions[:, :2].std(0) == pytest.approx(normals.stddev.numpy(), rel=0.06)
    assert np.bincount(actions[:, 2].astype(int)) / 2000 == pytest.approx(
        pick.probs.numpy(), abs=0.03
    )

    given = [torch.from_numpy(np.tile(it, (2000, 1))) for it in (outputs, legal)]
    taken = torch.from_numpy(actions)
    log_probs, entropy = Heads(RICH, torch.device("cpu")).judge(*given, taken)
    expected = (
        normals.log_prob(taken[:, :2]).sum(1)
        + pick.log_prob(taken[:, 2])
        + fire.log_prob(taken[:, 3])
    )
    assert log_probs.numpy() == pytest.approx(expected.numpy(), abs=1e-4)
    assert float(entropy[0]) == pytest.approx(
        float(normals.entropy().sum() + pick.entropy() + fire.entropy())
    )


def test_rows_that_repeat_are_passed_once_and_give_the_same_outputs_and_gradient():
    network = scrambled(policy_graph(PLAIN, "mlp", [128, 128])).requires_grad_(True)
    inputs = torch.randn(40, 13)[torch.randint(40, (900,))]
    rows, weights, counts = torch.randperm(900)[:300], torch.randn(300, 3), []
    network.register_forward_hook(lambda _, given, __: counts.append(len(given[0])))
    outputs = Pass(network, inputs, rows)(rows), network(inputs[rows], rows, rows)[0]
    gradients = (torch.autograd.grad((it * weights).sum(), network.parameters()) for it in outputs)
    assert counts == [64, 300]
    torch.testing.assert_close(*outputs)
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-3)
