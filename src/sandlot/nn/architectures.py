"""Sandlot's own networks, shaped by a role's blocks and heads."""

from collections.abc import Iterator, Sequence
from itertools import count

from sandlot.core.role import Role
from sandlot.core.spaces import Block, Candidates, Continuous, Entities, Image
from sandlot.nn.graph import Activation, Graph, Node

NETWORKS = ("mlp", "gru", "attention")

_EMBEDDING = 32
"""The width of an entity's key and value, and of the context of a candidate."""
_SCORER = 64
_CHANNELS = 16
_SMALL_IMAGE = 8


def output_count(role: Role) -> int:
    """A logit for each of the role's actions; then the continuous means; then their log stds."""
    return len(role.actions) + 2 * _continuous_count(role)


def policy_graph(role: Role, network: str, hidden: Sequence[int]) -> Graph:
    graph = Graph(len(role.features))
    body, last = _body(graph, role, network, hidden), str(len(hidden))
    if not role.heads:
        graph.linear(last, body, len(role.actions), is_last=True)
        return graph
    candidates, outputs = dict(_blocks(graph, role, Candidates)), []
    for number, head in enumerate(role.heads):
        name = f"head{number}" if len(role.heads) > 1 else last
        if isinstance(head, Candidates):
            outputs.append(_scores(graph, name, body, candidates[head]))
        elif not isinstance(head, Continuous):
            outputs.append(graph.linear(name, body, len(head.actions), is_last=True))
    if numbers := _continuous_count(role):
        outputs.append(graph.linear("mean", body, numbers, is_last=True, is_exact=True))
        outputs.append(graph.linear("log_std", graph.one(), numbers, is_last=True, is_exact=True))
    graph.join(*outputs)
    return graph


def value_graph(role: Role, network: str, hidden: Sequence[int], state: int = 0) -> Graph:
    """Its input is the role's features, and then `state` numbers of a global state."""
    graph = Graph(len(role.features) + state)
    graph.linear(str(len(hidden)), _body(graph, role, network, hidden), 1, is_last=True)
    return graph


def sigmoid_graph(inputs: int, hidden: Sequence[int], outputs: int) -> Graph:
    graph = Graph(inputs)
    body = _layers(graph, graph.input, hidden, Activation.SIGMOID)
    graph.linear(str(len(hidden)), body, outputs, is_last=True)
    return graph


def pair_graph(inputs: int, hidden: Sequence[int], actions: int) -> Graph:
    """One sigmoid network rates each pair of the input and a one-hot action."""
    graph = Graph(inputs)
    pairs = graph.join(graph.input, graph.identity(actions))
    body = _layers(graph, pairs, hidden, Activation.SIGMOID)
    graph.flatten(graph.linear(str(len(hidden)), body, 1, is_last=True))
    return graph


def _body(graph: Graph, role: Role, network: str, hidden: Sequence[int]) -> Node:
    """Vectors go in as they are, images through convolutions. Candidates wait for their head."""
    parts = list(_flat_parts(graph, role, (Entities,) * (network != "mlp")))
    parts += [_encoded(graph, f"image{n}", *it) for n, it in enumerate(_blocks(graph, role, Image))]
    own = graph.join(*parts) if parts else graph.one()
    sets = [] if network == "mlp" else [it for _, it in _blocks(graph, role, Entities)]
    if network == "attention" and not sets:
        features = graph.slice(own, 0, own.size, 1)
        sets = [graph.join(graph.one(), features, graph.identity(own.size))]
    pooled = [_attended(graph, f"entities{n}", own, it) for n, it in enumerate(sets)]
    body = _layers(graph, graph.join(own, *pooled), hidden, Activation.RELU)
    if network != "gru":
        return body
    # The present goes round the memory too, so that it need not be squeezed through the gates.
    return graph.join(body, graph.gru("gru", body, hidden[-1] if hidden else _SCORER))


def _layers(graph: Graph, values: Node, widths: Sequence[int], activation: Activation) -> Node:
    for depth, width in enumerate(widths):
        values = graph.linear(str(depth), values, width, activation)
    return values


def _flat_parts(graph: Graph, role: Role, apart: tuple[type, ...]) -> Iterator[Node]:
    """The stretches of the input between the blocks that have encoders of their own."""
    start = 0
    for block, place in role.placed_blocks():
        if isinstance(block, (Image, Candidates, *apart)):
            if place > start:
                yield graph.slice(graph.input, start, place - start)
            start = place + block.width
    if start < graph.input.size:
        yield graph.slice(graph.input, start, graph.input.size - start)


def _blocks(graph: Graph, role: Role, kind: type) -> Iterator[tuple[Block, Node]]:
    """Each with a row for a pixel, an entity or a candidate."""
    for block, start in role.placed_blocks():
        if isinstance(block, kind):
            yield block, graph.slice(graph.input, start, *block.table_shape)


def _encoded(graph: Graph, name: str, block: Block, image: Node) -> Node:
    assert isinstance(block, Image)
    rows, columns = block.rows, block.columns
    for depth in count():
        side, stride = min(3, rows, columns), 1 + (max(rows, columns) > _SMALL_IMAGE)
        channels = _CHANNELS * (1 + (depth > 0))
        image = graph.convolution(f"{name}.{depth}", image, columns, channels, side, stride)
        rows, columns = (rows - side) // stride + 1, (columns - side) // stride + 1
        if stride == 1:
            break
    return graph.flatten(image)


def _attended(graph: Graph, name: str, own: Node, entities: Node) -> Node:
    embedded = graph.linear(f"{name}.embedding", entities, _EMBEDDING, Activation.RELU)
    keys_and_values = graph.linear(f"{name}.keys_and_values", embedded, 2 * _EMBEDDING)
    query = graph.linear(f"{name}.query", own, _EMBEDDING)
    return graph.attention(query, keys_and_values, entities)


def _scores(graph: Graph, name: str, body: Node, candidates: Node) -> Node:
    """One network judges each candidate, in the light of the rest of the observation."""
    context = graph.linear(f"{name}.context", body, _EMBEDDING, Activation.RELU)
    values = graph.join(candidates, context)
    for depth in range(2):
        values = graph.linear(f"{name}.scorer{depth}", values, _SCORER, Activation.RELU)
    return graph.flatten(graph.linear(f"{name}.score", values, 1, is_last=True))


def _continuous_count(role: Role) -> int:
    return sum(len(head.low) for head in role.heads if isinstance(head, Continuous))
