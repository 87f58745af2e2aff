"""Networks in PyTorch: a graph as a module, a user's module, and one of either for each member."""

import inspect
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sandlot.core.player import Tensors
from sandlot.core.role import Role
from sandlot.core.tensors import checked
from sandlot.errors import SandlotError
from sandlot.files.own_code import look_up, where_raised
from sandlot.nn.architectures import output_count
from sandlot.nn.graph import ATTENTION_HEADS, Activation, Graph, Layer, Node, Op


class GraphModule(nn.Module):
    """Without a GRU: `module(inputs)`. With one: `module(inputs[time, seat], memory[seat])`."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.graph, self.memory_size = graph, graph.memory_size
        self.layers = nn.ModuleList(map(_initialised, graph.layers))
        self._layers = dict(zip(graph.layers, self.layers))
        self.dtype = torch.float32
        """That of the products. The weights are always float32."""

    def forward(self, inputs: Tensor, memory: Tensor | None = None) -> Any:
        values, lead = [inputs], inputs.shape[:-1]
        for node in self.graph.nodes[1:]:
            given = [values[it.number] for it in node.inputs]
            if node.op == Op.GRU:
                assert memory is not None
                values.append(_gru(given[0], memory, self._layers[node.layer]))  # type: ignore[index]
                memory = values[-1][-1]
            elif node.layer:
                values.append(self._layer(node, given[0]))
            elif node.op == Op.IDENTITY:
                values.append(torch.eye(node.width, device=inputs.device).expand(*lead, -1, -1))
            else:
                values.append(_rearranged(node, given, lead))
        return (values[-1], memory) if self.memory_size else values[-1]

    def _layer(self, node: Node, inputs: Tensor) -> Tensor:
        layer: Any = self._layers[node.layer]  # type: ignore[index]
        # Rounding a last layer adds only noise to a gradient, but would blur values and aims.
        is_rough = node.activation == Activation.RELU or (
            torch.is_grad_enabled() and not node.is_exact
        )
        dtype = self.dtype if is_rough else torch.float32
        inputs, weight, bias = inputs.to(dtype), layer.weight.to(dtype), layer.bias.to(dtype)
        if node.op == Op.CONVOLUTION:
            sums = _convolution(node, inputs, weight, bias)
        else:
            sums = functional.linear(inputs, weight, bias)
        if node.activation == Activation.RELU:
            return sums.relu_()
        return sums.sigmoid() if node.activation == Activation.SIGMOID else sums.float()

    def saved(self) -> dict[str, Tensor]:
        return {
            f"{kind}.{layer.name}": tensor.detach()
            for layer, module in self._layers.items()
            for kind, tensor in module.named_parameters()
        }


def _initialised(layer: Layer) -> nn.Linear:
    linear = nn.Linear(layer.inputs, layer.outputs)
    bound = math.sqrt(layer.gain / layer.inputs)
    nn.init.uniform_(linear.weight, -bound, bound)
    if not layer.gain:  # other biases are drawn: with a constant input, a ReLU at 0 would not learn
        nn.init.zeros_(linear.bias)
    return linear


def _rearranged(node: Node, given: Sequence[Tensor], lead: torch.Size) -> Tensor:
    if node.op == Op.SLICE:
        numbers = given[0].flatten(len(lead))[..., node.start : node.start + node.size]
        return numbers.reshape(*lead, *node.shape)
    if node.op == Op.ATTENTION:
        return _attention(*given)
    parts = [
        it if source.shape[:-1] == node.shape[:-1] else it[..., None, :]
        for it, source in zip(given, node.inputs)
    ]
    return torch.cat([it.expand(*lead, *node.shape[:-1], -1) for it in parts], -1)


def _convolution(node: Node, pixels: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    (side, stride, columns), (count, channels) = node.window, pixels.shape[-2:]
    images = pixels.reshape(-1, count // columns, columns, channels).permute(0, 3, 1, 2)
    kernels = weight.view(-1, side, side, channels).permute(0, 3, 1, 2)
    sums = functional.conv2d(images, kernels, bias, stride).permute(0, 2, 3, 1)
    return sums.reshape(*pixels.shape[:-2], *node.shape)


def _attention(query: Tensor, keys_and_values: Tensor, entities: Tensor) -> Tensor:
    keys, values = keys_and_values.unflatten(-1, (2, ATTENTION_HEADS, -1)).unbind(-3)
    scores = (query.unflatten(-1, (1, ATTENTION_HEADS, -1)) * keys).sum(-1)
    present = entities[..., :1] > 0.5
    scores = (scores / math.sqrt(keys.shape[-1])).masked_fill(~present, -1e9)
    return torch.sum((scores.softmax(-2) * present)[..., None] * values, -3).flatten(-2)


def _gru(from_inputs: Tensor, memory: Tensor, layer: nn.Module) -> Tensor:
    sizes, memories = [2 * memory.shape[-1], memory.shape[-1]], []
    for gates, new in zip(*(it.unbind() for it in from_inputs.split_with_sizes(sizes, -1))):
        own_gates, own_new = layer(memory).split_with_sizes(sizes, -1)
        reset, update = (gates + own_gates).sigmoid().chunk(2, -1)
        memory = torch.lerp(new.addcmul(reset, own_new).tanh(), memory, update)
        memories.append(memory)
    return torch.stack(memories)


class Members(nn.Module):
    """One network for all seats, or one for each. It makes every network look recurrent."""

    def __init__(self, networks: Sequence[nn.Module], prefixes: Sequence[str] = ("",)) -> None:
        super().__init__()
        self.networks, self._prefixes = nn.ModuleList(networks), prefixes
        self.memory_size = int(getattr(networks[0], "memory_size", 0))

    def forward(self, inputs: Tensor, members: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """`inputs` is [seat, feature], or with memory [time, seat, feature]."""
        if len(self.networks) == 1:
            return self._one(self.networks[0], inputs, memory)
        seats = [(members == number).nonzero()[:, 0] for number in range(len(self.networks))]
        present = [(network, own) for network, own in zip(self.networks, seats) if len(own)]
        outputs, memories = zip(*(self._one(it, inputs[..., n, :], memory[n]) for it, n in present))
        order = torch.cat(seats).argsort()
        return torch.cat(outputs, -2)[..., order, :], torch.cat(memories)[order]

    def step(
        self, inputs: Tensor, members: Tensor, memory: Tensor, only: nn.Module | None = None
    ) -> tuple[Tensor, Tensor]:
        """One decision of each seat, by its member's network or by `only` one."""
        inputs = inputs[None] if self.memory_size else inputs
        outputs, memory = (
            self(inputs, members, memory) if only is None else self._one(only, inputs, memory)
        )
        return outputs[0] if self.memory_size else outputs, memory

    def _one(self, network: nn.Module, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        try:
            return network(inputs, memory) if self.memory_size else (network(inputs), memory)
        except Exception as error:
            if isinstance(network, GraphModule):
                raise
            raise _failure(type(network).__name__, error) from error

    def saved(self) -> Tensors:
        return {name: it.cpu().numpy().copy() for name, it in self._named().items()}

    def take(self, tensors: Tensors) -> None:
        for name, own in self._named().items():
            own.copy_(tensor_like(own, tensors, name))

    def _named(self) -> dict[str, Tensor]:
        return {
            f"{prefix}{name}": tensor
            for prefix, it in zip(self._prefixes, self.networks)
            for name, tensor in (
                it.saved() if isinstance(it, GraphModule) else it.state_dict(prefix="own.")
            ).items()
        }


def tensor_like(own: Tensor, tensors: Tensors, name: str) -> Tensor:
    """The named array, if it fits. A file holds a lone number as an array of one."""
    dtype = torch.empty(0, dtype=own.dtype).numpy().dtype.type
    flat = {name: np.atleast_1d(tensors[name])} if name in tensors else {}
    return torch.from_numpy(checked(flat, name, dtype, *(own.shape or (1,)))).view(own.shape)


def own_module(name: str, role: Role) -> nn.Module:
    """An instance of the user's class, which has been seen to keep the contract."""
    kind, inputs, outputs = look_up(name), len(role.features), output_count(role)
    if not (inspect.isclass(kind) and issubclass(kind, nn.Module)):
        raise SandlotError(f"{name} is no network: it must derive from torch.nn.Module.")
    keywords = {"role": role} if "role" in inspect.signature(kind).parameters else {}
    try:
        inspect.signature(kind).bind(inputs, outputs, **keywords)
    except TypeError:
        raise SandlotError(
            f"{name} is no network: it is made as {kind.__name__}(inputs, outputs)."
        ) from None
    try:
        module: nn.Module = kind(inputs, outputs, **keywords)
    except Exception as error:
        raise _failure(name, error) from error
    if not any(it.requires_grad for it in module.parameters()):
        raise SandlotError(f"The network {name} has no parameters to train.")
    for rows in (2, 1):  # a lone row is how it plays, and `squeeze` treats that differently
        _try_out(name, Members([module]).eval(), rows, inputs, outputs)
    return module


def _try_out(name: str, members: Members, rows: int, inputs: int, outputs: int) -> None:
    lead = (3, rows) if members.memory_size else (rows,)
    memory = torch.zeros(rows, members.memory_size)
    results = members(torch.zeros(*lead, inputs), torch.zeros(rows), memory)
    results = results if isinstance(results, tuple | list) else (results, None)
    for result, wanted in zip(results, [(*lead, outputs), memory.shape]):
        if not isinstance(result, Tensor) or result.shape != wanted:
            said = list(result.shape) if isinstance(result, Tensor) else type(result).__name__
            raise SandlotError(
                f"For inputs of shape {[*lead, inputs]}, {name} must return a tensor of shape "
                f"{list(wanted)}, and it returned {said}."
            )


def _failure(name: str, error: Exception) -> SandlotError:
    return SandlotError(f"The network {name} failed. {where_raised(error)}")
