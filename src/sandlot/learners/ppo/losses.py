"""The slopes of PPO's two losses."""

from typing import NamedTuple

import torch
from torch import Tensor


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
