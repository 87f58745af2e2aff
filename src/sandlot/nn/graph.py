"""A network as a list of declared operations. `modules` and `compiled` each run any such list."""

import math
from enum import IntEnum
from typing import NamedTuple

ATTENTION_HEADS = 4
_BEFORE_ACTIVATION, _PLAIN = 6.0, 1.0


class Op(IntEnum):
    INPUT = 0
    SLICE = 1
    JOIN = 2
    IDENTITY = 3
    LINEAR = 4
    CONVOLUTION = 5
    ATTENTION = 6
    GRU = 7


class Activation(IntEnum):
    NONE = 0
    RELU = 1
    SIGMOID = 2


class Layer(NamedTuple):
    """It is saved as `weight.NAME` [outputs, inputs] and `bias.NAME`."""

    name: str
    inputs: int
    outputs: int
    gain: float
    """Its weights start uniform, within the root of this over `inputs`."""


class Node(NamedTuple):
    """An operation and its result, which is a vector or a matrix."""

    number: int
    op: Op
    shape: tuple[int, ...]
    inputs: tuple["Node", ...] = ()
    layer: Layer | None = None
    activation: Activation = Activation.NONE
    is_exact: bool = False
    """It is never computed in a narrower type."""
    start: int = 0
    window: tuple[int, int, int] = (0, 0, 0)
    """A convolution's side and stride, and the columns of its input."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def width(self) -> int:
        return self.shape[-1]


class Graph:
    """Each method adds a node. The last one is the output."""

    def __init__(self, inputs: int) -> None:
        self.nodes = [Node(0, Op.INPUT, (inputs,))]

    @property
    def input(self) -> Node:
        return self.nodes[0]

    @property
    def output(self) -> Node:
        return self.nodes[-1]

    @property
    def layers(self) -> list[Layer]:
        return [node.layer for node in self.nodes if node.layer]

    @property
    def weight_count(self) -> int:
        return sum((layer.inputs + 1) * layer.outputs for layer in self.layers)

    @property
    def memory_size(self) -> int:
        return sum(node.size for node in self.nodes if node.op == Op.GRU)

    def slice(self, source: Node, start: int, *shape: int) -> Node:
        """Numbers of `source`, row after row, in a new shape."""
        if shape == source.shape:
            return source
        return self._add(Node(0, Op.SLICE, shape, (source,), start=start))

    def flatten(self, source: Node) -> Node:
        return self.slice(source, 0, source.size)

    def join(self, first: Node, *others: Node) -> Node:
        """Side by side. Beside a matrix, a vector is repeated in each row."""
        for other in others:
            rows = first.shape[:-1] or other.shape[:-1]
            first = self._add(Node(0, Op.JOIN, (*rows, first.width + other.width), (first, other)))
        return first

    def identity(self, side: int) -> Node:
        return self._add(Node(0, Op.IDENTITY, (side, side)))

    def one(self) -> Node:
        return self.flatten(self.identity(1))

    def linear(
        self,
        name: str,
        source: Node,
        width: int,
        activation: Activation = Activation.NONE,
        *,
        is_last: bool = False,
        is_exact: bool = False,
    ) -> Node:
        """Of a vector, or of each row. A last layer starts at zero: every action is as likely."""
        gain = 0.0 if is_last else _BEFORE_ACTIVATION if activation else _PLAIN
        layer, shape = Layer(name, source.width, width, gain), (*source.shape[:-1], width)
        return self._add(Node(0, Op.LINEAR, shape, (source,), layer, activation, is_exact))

    def convolution(
        self, name: str, image: Node, columns: int, channels: int, side: int, stride: int
    ) -> Node:
        """`image` has a row for each pixel. There is no padding, and the units are ReLUs."""
        pixels = math.prod((it - side) // stride + 1 for it in (image.shape[0] // columns, columns))
        layer = Layer(name, side * side * image.width, channels, _BEFORE_ACTIVATION)
        node = Node(0, Op.CONVOLUTION, (pixels, channels), (image,), layer, Activation.RELU)
        return self._add(node._replace(window=(side, stride, columns)))

    def attention(self, query: Node, keys_and_values: Node, entities: Node) -> Node:
        """Scaled dot products, over the entities whose first number is 1. With none, zeros."""
        return self._add(Node(0, Op.ATTENTION, query.shape, (query, keys_and_values, entities)))

    def gru(self, name: str, source: Node, width: int) -> Node:
        """PyTorch's gates, in its order: reset, update, new. A graph has at most one."""
        gates = self.linear(f"{name}.input", source, 3 * width)
        layer = Layer(f"{name}.memory", width, 3 * width, _PLAIN)
        return self._add(Node(0, Op.GRU, (width,), (gates,), layer))

    def _add(self, node: Node) -> Node:
        self.nodes.append(node._replace(number=len(self.nodes)))
        return self.output
