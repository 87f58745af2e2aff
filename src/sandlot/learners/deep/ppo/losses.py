"""The gradients of PPO's two losses."""

from typing import NamedTuple

import torch
from torch import Tensor


class Samples(NamedTuple):
    inputs: Tensor
    legal: Tensor
    actions: Tensor
    log_probs: Tensor
    advantages: Tensor
    targets: Tensor

    def rows(self, index: Tensor) -> "Samples":
        return Samples(*(column.index_select(0, index) for column in self))


def policy_gradient(logits: Tensor, samples: Samples, clip: float, entropy_weight: float) -> Tensor:
    """The gradient, at `logits`, of the clipped surrogate loss less the entropy bonus."""
    # Actions run down the columns here: vector instructions are wasted on rows of five.
    logits = logits.T.contiguous().masked_fill_(~samples.legal.T, -1e9).requires_grad_()
    log_probs = logits.log_softmax(0)
    ratio = (log_probs.gather(0, samples.actions[None])[0] - samples.log_probs).exp()
    advantages = samples.advantages
    gain = torch.min(ratio * advantages, ratio.clamp(1.0 - clip, 1.0 + clip) * advantages)
    entropy = -(log_probs.exp() * log_probs).sum(0)
    return torch.autograd.grad(-(gain + entropy_weight * entropy).mean(), logits)[0].T


def value_gradient(values: Tensor, samples: Samples) -> Tensor:
    """The gradient of half the mean squared error."""
    return (values - samples.targets[:, None]) / len(values)
