"""A graph's forward pass in compiled code, with no PyTorch."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np

from sandlot.core.player import Tensors
from sandlot.core.tensors import checked
from sandlot.jit.decorators import compiled, inline, kernel, natural
from sandlot.jit.records import Floats, Integers, Record, Records
from sandlot.nn.graph import ATTENTION_HEADS, Activation, Graph, Op

_AT_ONCE = 4
_ZERO, _ONE = np.float32(0.0), np.float32(1.0)


class Instruction(Record):
    """A node, with the places of its result in the workspace and of its layer in the weights."""

    op: int
    place: int
    rows: int
    width: int
    first: int
    second: int
    third: int
    """The numbers of its inputs' instructions."""
    weights: int
    activation: int
    start: int
    side: int
    stride: int
    columns: int


@compiled
class Network(NamedTuple):
    instructions: Records[Instruction]
    weights: Floats
    """[member, weight]. Each layer has a row of biases, then a row for each input."""
    mean: Floats
    scale: Floats
    """An input is (feature - mean) * scale."""
    workspace: Floats
    scratch: Floats
    active: Integers
    """Room for the numbers of a layer's inputs that are not zero."""

    @classmethod
    def holding(cls, graph: Graph, tensors: Tensors, members: Sequence[str] = ("",)) -> Self:
        """`tensors` has `centre`, `scale`, and the layers behind each member's prefix."""
        weights = np.array([_flat_weights(graph, tensors, prefix) for prefix in members])
        inputs = graph.input.size
        mean, scale = (checked(tensors, it, np.float32, inputs) for it in ("centre", "scale"))
        widest = max(max(it.inputs, it.outputs) for it in graph.layers)
        room = max(widest, *(node.shape[0] for node in graph.nodes)) + _AT_ONCE
        workspace = np.zeros(sum(node.size for node in graph.nodes), np.float32)
        scratch = (np.zeros(room, np.float32), np.zeros(room, np.int64))
        return cls(_instructions(graph), weights, mean, scale, workspace, *scratch)

    def forward(self, member: int, features: Floats, memory: Floats, outputs: Floats) -> None:
        """A GRU's `memory` is brought up to date."""
        for index in range(len(self.mean)):
            self.workspace[index] = (features[index] - self.mean[index]) * self.scale[index]
        weights = self.weights[member % len(self.weights)]
        for node in self.instructions[1:]:
            layer = weights[natural(node.weights) :]
            if node.op == Op.LINEAR:
                _linear(self, node, layer)
            else:
                _operate(self, node, layer, memory)
            _activate(node, self.workspace[natural(node.place) :])
        _copy(self.workspace[natural(self.instructions[-1].place) :], outputs, len(outputs))


def _flat_weights(graph: Graph, tensors: Tensors, prefix: str) -> Floats:
    parts = []
    for name, inputs, outputs, _ in graph.layers:
        parts.append(checked(tensors, f"{prefix}bias.{name}", np.float32, outputs))
        weight = checked(tensors, f"{prefix}weight.{name}", np.float32, outputs, inputs)
        parts.append(weight.T.ravel())
    return np.concatenate(parts)


def _instructions(graph: Graph) -> Records[Instruction]:
    nodes = graph.nodes
    inputs = np.array([[*(it.number for it in node.inputs), 0, 0, 0][:3] for node in nodes])
    sizes = [(it.layer.inputs + 1) * it.layer.outputs if it.layer else 0 for it in nodes]
    return Instruction.many(
        len(nodes),
        op=[it.op for it in nodes],
        place=[0, *accumulate(it.size for it in nodes[:-1])],
        rows=[it.size // it.width for it in nodes],
        width=[it.width for it in nodes],
        weights=[0, *accumulate(sizes[:-1])],
        activation=[it.activation for it in nodes],
        start=[it.start for it in nodes],
        **dict(zip(("first", "second", "third"), inputs.T)),
        **dict(zip(("side", "stride", "columns"), zip(*(it.window for it in nodes)))),
    )


@kernel
def _operate(network: Network, node: Instruction, layer: Floats, memory: Floats) -> None:
    values, first = network.workspace, network.instructions[node.first]
    result = values[natural(node.place) :]
    if node.op == Op.SLICE:
        _copy(values[natural(first.place + node.start) :], result, node.rows * node.width)
    elif node.op == Op.JOIN:
        second = network.instructions[node.second]
        for row in range(node.rows):
            target = result[natural(row * node.width) :]
            _copy(values[_row(first, row) :], target, first.width)
            _copy(values[_row(second, row) :], target[natural(first.width) :], second.width)
    elif node.op == Op.IDENTITY:
        for row in range(node.rows):  # the rest stays zero
            result[row * (node.width + 1)] = _ONE
    elif node.op == Op.CONVOLUTION:
        _convolution(network, node, layer)
    elif node.op == Op.ATTENTION:
        _attention(network, node)
    else:
        _layer(memory, layer, network.active, network.scratch[: 3 * node.width])
        _gru(values[natural(first.place) :], network.scratch, memory)
        _copy(memory, result, node.width)


@inline
def _row(node: Instruction, row: int) -> int:
    """Its place. A vector stands for every row."""
    return natural(node.place + (row * node.width if node.rows > 1 else 0))


@inline
def _linear(network: Network, node: Instruction, layer: Floats) -> None:
    values, source = network.workspace, network.instructions[node.first]
    for row in range(node.rows):
        inputs = values[_row(source, row) :][: natural(source.width)]
        sums = values[_row(node, row) :][: natural(node.width)]
        if row > 0 and _begins_with(values[_row(source, row - 1) :], inputs):
            _copy(values[_row(node, row - 1) :], sums, node.width)  # as candidates not on offer are
        else:
            _layer(inputs, layer, network.active, sums)


@inline
def _begins_with(values: Floats, others: Floats) -> bool:
    differences = 0
    for index in range(len(others)):
        differences += values[index] != others[index]
    return differences == 0


@inline
def _convolution(network: Network, node: Instruction, layer: Floats) -> None:
    values, image = network.workspace, network.instructions[node.first]
    columns, line = (node.columns - node.side) // node.stride + 1, node.side * image.width
    patch = network.scratch[: node.side * line]
    for pixel in range(node.rows):
        corner = node.stride * (pixel // columns * node.columns + pixel % columns)
        for down in range(node.side):
            _copy(values[_row(image, corner + down * node.columns) :], patch[down * line :], line)
        _layer(patch, layer, network.active, values[_row(node, pixel) :][: natural(node.width)])


@inline
def _attention(network: Network, node: Instruction) -> None:
    values, scores, size = network.workspace, network.scratch, node.width // ATTENTION_HEADS
    query, result = values[network.instructions[node.first].place :], values[node.place :]
    pairs, entities = network.instructions[node.second], network.instructions[node.third]
    for first in range(0, node.width, size):
        greatest, total = -math.inf, 0.0
        for row in range(entities.rows):
            key, score = values[_row(pairs, row) :], 0.0
            for index in range(first, first + size):
                score += query[index] * key[index]
            scores[row] = score / math.sqrt(size)
            greatest = max(greatest, scores[row]) if values[_row(entities, row)] > 0.5 else greatest
        result[first : first + size] = _ZERO
        for row in range(entities.rows):
            if values[_row(entities, row)] > 0.5:
                share = math.exp(scores[row] - greatest)
                value, total = values[_row(pairs, row) + node.width :], total + share
                for index in range(first, first + size):
                    result[index] += share * value[index]
        for index in range(first, first + size):
            result[index] /= max(total, 1.0)


@inline
def _gru(from_input: Floats, from_memory: Floats, memory: Floats) -> None:
    width = len(memory)
    for unit in range(width):
        reset = _sigmoid(from_input[unit] + from_memory[unit])
        update = _sigmoid(from_input[width + unit] + from_memory[width + unit])
        sums = from_input[2 * width + unit] + reset * from_memory[2 * width + unit]
        rising = _sigmoid(sums + sums)
        new = rising + rising - _ONE  # tanh, which is slower
        memory[unit] = new + update * (memory[unit] - new)


@inline
def _activate(node: Instruction, values: Floats) -> None:
    if node.activation == Activation.RELU:
        for index in range(node.rows * node.width):
            values[index] = max(values[index], _ZERO)
    elif node.activation == Activation.SIGMOID:
        for index in range(node.rows * node.width):
            values[index] = _sigmoid(values[index])


@inline
def _sigmoid(value: np.float32) -> np.float32:
    return np.float32(_ONE / (_ONE + np.exp(-value)))


@inline
def _copy(source: Floats, target: Floats, count: int) -> None:
    for index in range(count):
        target[index] = source[index]


@inline
def _layer(inputs: Floats, weights: Floats, active: Integers, sums: Floats) -> None:
    """Most units are off behind a ReLU, so only the others' rows are read, four in a pass."""
    count, width = 0, len(sums)
    for index in range(len(inputs)):
        active[natural(count)] = index
        count += inputs[index] != 0.0
    _copy(weights, sums, width)
    whole = count - count % _AT_ONCE
    for first in range(0, whole, _AT_ONCE):
        i, j, k, m = active[first], active[first + 1], active[first + 2], active[first + 3]
        a, b, c, d = inputs[i], inputs[j], inputs[k], inputs[m]
        row_a, row_b = weights[natural((i + 1) * width) :], weights[natural((j + 1) * width) :]
        row_c, row_d = weights[natural((k + 1) * width) :], weights[natural((m + 1) * width) :]
        for unit in range(width):
            sums[unit] += (a * row_a[unit] + b * row_b[unit]) + (c * row_c[unit] + d * row_d[unit])
    for index in active[whole:count]:
        value, row = inputs[index], weights[natural((index + 1) * width) :]
        for unit in range(width):
            sums[unit] += value * row[unit]
