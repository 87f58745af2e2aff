"""What a network's outputs mean, in PyTorch. `choosing` draws from the same distributions."""

import math

import torch
from torch import Tensor

from sandlot.core.role import CONTINUOUS, Role
from sandlot.nn.choosing import LEAST_LOG_STD, MOST_LOG_STD

ILLEGAL = -1e9
_HALF_LOG_TAU = math.log(math.tau) / 2.0


class Heads:
    """Each choice is a softmax over its legal actions, and each other number is normal.

    A mean of -1 to 1 spans its number's range. The heads are independent.
    """

    def __init__(self, role: Role, device: torch.device) -> None:
        controls = list(enumerate(role.controls() or [(0, len(role.actions) - 1, 0)]))
        self._choices = role.choices()
        ranges = {number: it[:2] for number, it in controls if it[2] == CONTINUOUS}
        low, high = torch.tensor(list(ranges.values()), device=device).view(-1, 2).T
        self._numbers, self._logits = list(ranges), len(role.actions)
        self._middle, self._reach = (low + high) / 2.0, (high - low) / 2.0
        self.tolerances = [(it[1] - it[0]) / 10.0 * (n in ranges) for n, it in controls]
        """Two actions whose numbers differ by no more than these count as the same."""

    def judge(self, outputs: Tensor, legal: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of each row's action [row, control], and its entropy."""
        log_probs, entropies = [], []
        if self._choices:
            # Actions run down the columns here: vector instructions are wasted on rows of five.
            logits = outputs[:, : self._logits].T.contiguous().masked_fill(~legal.T, ILLEGAL)
        for number, own in self._choices.items():
            each = logits[own].log_softmax(0)
            log_probs.append(each.gather(0, actions[None, :, number].long())[0])
            entropies.append(-(each.exp() * each).sum(0))
        if self._numbers:
            mean, std = self.normal(outputs)
            log_std, deviations = std.log(), (actions[:, self._numbers] - mean) / std
            log_probs.append(-(deviations.square() / 2.0 + log_std + _HALF_LOG_TAU).sum(1))
            entropies.append((log_std + 0.5 + _HALF_LOG_TAU).sum(1))
        return sum(log_probs[1:], log_probs[0]), sum(entropies[1:], entropies[0])

    def normal(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        """The continuous numbers' means and standard deviations, in the world's units."""
        mean, log_std = outputs[:, self._logits :].chunk(2, 1)
        std = log_std.clamp(LEAST_LOG_STD, MOST_LOG_STD).exp()
        return self._middle + self._reach * mean, self._reach * std
