"""A network under training, in PyTorch."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor
from torch.backends.cpu import get_cpu_capability

from sandlot.core.player import Tensors
from sandlot.core.tensors import checked
from sandlot.errors import SandlotError

Weights: TypeAlias = list[tuple[Tensor, Tensor]]
"""Each layer's weight [out, in] and bias."""

CPU = torch.device("cpu")
_BETAS, _EPSILON = (0.9, 0.999), 1e-5
_HAS_AVX512 = torch.backends.mkldnn.is_available() and get_cpu_capability() == "AVX512"
_WIDE = 128


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    usual = torch.get_num_threads()
    torch.set_num_threads(count or usual)
    try:
        yield
    finally:
        torch.set_num_threads(usual)


def minibatches(count: int, size: int, epochs: int, rng: np.random.Generator) -> Iterator[Tensor]:
    """The rows of each, `size` or up to twice as many, so that none is left over."""
    for _ in range(epochs):
        yield from torch.from_numpy(rng.permutation(count)).tensor_split(max(1, count // size))


def _product(left: Tensor, right: Tensor, room: Tensor, bias: Tensor | None = None) -> Tensor:
    """PyTorch's usual library leaves AVX-512 unused on AMD's processors, and oneDNN does not."""
    if _HAS_AVX512 and left.is_cpu and min(*left.shape, *right.shape) >= _WIDE:
        product: Tensor = torch.ops.mkldnn._linear_pointwise(left, right.T, bias, "none", [], "")
        return product
    if bias is None:
        return torch.mm(left, right, out=room)
    return torch.addmm(bias, left, right, out=room)


def _linear(depth: int, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return torch.addmm(bias, inputs, weight.T)


def activations(
    layers: Weights,
    inputs: Tensor,
    activation: Callable[[Tensor], Tensor],
    linear: Callable[[int, Tensor, Tensor, Tensor], Tensor] = _linear,
) -> list[Tensor]:
    """The forward pass: each layer's input, and then the last one's output."""
    values = [inputs]
    for depth, (weight, bias) in enumerate(layers):
        sums = linear(depth, values[-1], weight, bias)
        values.append(activation(sums) if depth + 1 < len(layers) else sums)
    return values


class MLP:
    """A network, its gradient and its Adam, each in one flat tensor.

    `forward` and `backward` are for ReLUs, and take no fresh memory for intermediate results.
    A test holds them to autograd's gradients. `differentiate` takes any other loss.
    """

    def __init__(self, widths: list[int], rng: np.random.Generator, device: torch.device) -> None:
        self._shapes = [shape for n, m in pairwise(widths) for shape in ((m, n), (m,))]
        self.state = torch.zeros(3, sum(map(math.prod, self._shapes)), device=device)
        """Parameters, and Adam's two moments."""
        self.steps = 0
        self.gradient = torch.zeros_like(self.state[0])
        self.layers, self._gradients = self._split(self.state[0]), self._split(self.gradient)
        for weight, _ in self.layers[:-1]:  # the last starts at zero: every action is as likely
            bound = math.sqrt(6.0 / weight.shape[1])
            weight.copy_(torch.from_numpy(rng.uniform(-bound, bound, weight.shape)))
        self._room = [torch.empty(2, 0, width, device=device) for width in widths[1:]]
        self._inputs: list[Tensor] = []

    def _split(self, flat: Tensor) -> Weights:
        parts = flat.split_with_sizes([math.prod(shape) for shape in self._shapes])
        shaped = [part.view(shape) for part, shape in zip(parts, self._shapes)]
        return list(zip(shaped[0::2], shaped[1::2]))

    def forward(self, values: Tensor) -> Tensor:
        """The result is good until the next call."""
        rows = len(values)
        if rows > self._room[0].shape[1]:
            self._room = [room.new_empty(2, rows, room.shape[2]) for room in self._room]
        *self._inputs, outputs = activations(self.layers, values, Tensor.relu_, self._linear)
        return outputs

    def _linear(self, depth: int, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return _product(inputs, weight.T, self._room[depth][0, : len(inputs)], bias)

    def backward(self, gradient: Tensor) -> None:
        """Set `gradient`, given the loss's gradient at the outputs of the last `forward`."""
        for depth in reversed(range(len(self.layers))):
            inputs, (weight_gradient, bias_gradient) = self._inputs[depth], self._gradients[depth]
            weight_gradient.copy_(_product(gradient.T, inputs, weight_gradient))
            torch.sum(gradient, 0, out=bias_gradient)
            if depth:
                gradient = _product(
                    gradient, self.layers[depth][0], self._room[depth - 1][1, : len(gradient)]
                )
                torch.ops.aten.threshold_backward(gradient, inputs, 0.0, grad_input=gradient)

    def differentiate(self, loss: Callable[[Weights], Tensor]) -> None:
        """Set `gradient` to that of `loss`."""
        parameters = self.state[0].detach().requires_grad_()
        self.gradient.copy_(torch.autograd.grad(loss(self._split(parameters)), parameters)[0])

    def optimiser_step(self, learning_rate: float, gradient_limit: float) -> None:
        """One step of Adam."""
        self.steps = step = self.steps + 1
        (parameters, mean, square), gradient = self.state, self.gradient
        gradient *= (gradient_limit / (torch.linalg.vector_norm(gradient) + 1e-6)).clamp(max=1.0)
        mean.lerp_(gradient, 1.0 - _BETAS[0])
        square.mul_(_BETAS[1]).addcmul_(gradient, gradient, value=1.0 - _BETAS[1])
        std = torch.div(square, 1.0 - _BETAS[1] ** step, out=gradient).sqrt_().add_(_EPSILON)
        parameters.addcdiv_(mean, std, value=-learning_rate / (1.0 - _BETAS[0] ** step))

    def check_finite(self, name: str) -> None:
        if not self.state.isfinite().all() or self.state[0].abs().max() > 1e6:
            raise SandlotError(
                f"The loss is no longer a finite number: {name} diverged. The last good checkpoint "
                "is kept. Lower learner.learning_rate, or check the world's rewards."
            )

    def saved(self, name: str) -> Tensors:
        return {name: self.state.cpu().numpy(), f"{name}.steps": np.array([self.steps], np.int64)}

    def restore(self, tensors: Tensors, name: str) -> None:
        self.state.copy_(torch.from_numpy(checked(tensors, name, np.float32, *self.state.shape)))
        self.steps = int(checked(tensors, f"{name}.steps", np.int64, 1)[0])

    def named_layers(self) -> Tensors:
        return {
            f"{kind}.{depth}": tensor.cpu().numpy().copy()
            for depth, layer in enumerate(self.layers)
            for kind, tensor in zip(("weight", "bias"), layer)
        }

    def take_layers(self, tensors: Tensors) -> None:
        for depth, layer in enumerate(self.layers):
            for kind, tensor in zip(("weight", "bias"), layer):
                saved = checked(tensors, f"{kind}.{depth}", np.float32, *tensor.shape)
                tensor.copy_(torch.from_numpy(saved))
