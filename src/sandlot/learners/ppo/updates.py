"""PPO's gradient steps, in PyTorch."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sandlot.core.player import Tensors
from sandlot.learners.tensors import checked

_BETAS, _EPSILON = (0.9, 0.999), 1e-5


class Perceptron:
    """A network with ReLUs, its gradient and its Adam, each in one flat tensor.

    The backward pass is written out: on a CPU, autograd's bookkeeping and fresh memory for every
    intermediate result cost a fifth of an update. A test holds it to autograd's gradients.
    """

    def __init__(self, widths: list[int], rng: np.random.Generator, device: torch.device) -> None:
        self._shapes = [shape for n, m in pairwise(widths) for shape in ((m, n), (m,))]
        self.state = torch.zeros(3, sum(map(math.prod, self._shapes)), device=device)
        """Parameters, and Adam's two moments."""
        self.gradient = torch.zeros_like(self.state[0])
        self.layers, self._gradients = self._split(self.state[0]), self._split(self.gradient)
        for weight, _ in self.layers[:-1]:  # the last starts at zero: every action is as likely
            bound = math.sqrt(6.0 / weight.shape[1])
            weight.copy_(torch.from_numpy(rng.uniform(-bound, bound, weight.shape)))
        self._room = [torch.empty(2, 0, width, device=device) for width in widths[1:]]
        self._inputs: list[Tensor] = []

    def _split(self, flat: Tensor) -> list[tuple[Tensor, Tensor]]:
        parts = flat.split_with_sizes([math.prod(shape) for shape in self._shapes])
        shaped = [part.view(shape) for part, shape in zip(parts, self._shapes)]
        return list(zip(shaped[0::2], shaped[1::2]))

    def forward(self, values: Tensor) -> Tensor:
        """The result is good until the next call."""
        rows, self._inputs = len(values), []
        if rows > self._room[0].shape[1]:
            self._room = [room.new_empty(2, rows, room.shape[2]) for room in self._room]
        for depth, ((weight, bias), room) in enumerate(zip(self.layers, self._room)):
            self._inputs.append(values.relu_() if depth else values)
            values = torch.addmm(bias, values, weight.T, out=room[0, :rows])
        return values

    def backward(self, slope: Tensor) -> None:
        """Set `gradient`, given the loss's slope at the outputs of the last `forward`."""
        for depth in reversed(range(len(self.layers))):
            inputs, (weight_gradient, bias_gradient) = self._inputs[depth], self._gradients[depth]
            torch.mm(slope.T, inputs, out=weight_gradient)
            torch.sum(slope, 0, out=bias_gradient)
            if depth:
                slope = torch.mm(
                    slope, self.layers[depth][0], out=self._room[depth - 1][1, : len(slope)]
                )
                torch.ops.aten.threshold_backward(slope, inputs, 0.0, grad_input=slope)

    def descend(self, step: int, learning_rate: float, gradient_limit: float) -> None:
        """Adam's step number `step`, counted from 1."""
        (parameters, mean, square), gradient = self.state, self.gradient
        gradient *= (gradient_limit / (torch.linalg.vector_norm(gradient) + 1e-6)).clamp(max=1.0)
        mean.lerp_(gradient, 1.0 - _BETAS[0])
        square.mul_(_BETAS[1]).addcmul_(gradient, gradient, value=1.0 - _BETAS[1])
        spread = torch.div(square, 1.0 - _BETAS[1] ** step, out=gradient).sqrt_().add_(_EPSILON)
        parameters.addcdiv_(mean, spread, value=-learning_rate / (1.0 - _BETAS[0] ** step))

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


class Samples(NamedTuple):
    inputs: Tensor
    legal: Tensor
    actions: Tensor
    log_chances: Tensor
    advantages: Tensor
    targets: Tensor

    def rows(self, index: Tensor) -> "Samples":
        return Samples(*(column.index_select(0, index) for column in self))


def policy_slope(logits: Tensor, samples: Samples, clip: float, entropy_weight: float) -> Tensor:
    """The slope, at `logits`, of the clipped surrogate loss less the entropy bonus."""
    # Actions run down the columns here: vector instructions are wasted on rows of five.
    logits = logits.T.contiguous().masked_fill_(~samples.legal.T, -1e9).requires_grad_()
    log_chances = logits.log_softmax(0)
    ratio = (log_chances.gather(0, samples.actions[None])[0] - samples.log_chances).exp()
    advantages = samples.advantages
    gain = torch.min(ratio * advantages, ratio.clamp(1.0 - clip, 1.0 + clip) * advantages)
    entropy = -(log_chances.exp() * log_chances).sum(0)
    return torch.autograd.grad(-(gain + entropy_weight * entropy).mean(), logits)[0].T


def value_slope(values: Tensor, samples: Samples) -> Tensor:
    """The slope of half the mean squared error."""
    return (values - samples.targets[:, None]) / len(values)
