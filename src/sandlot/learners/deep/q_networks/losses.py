"""What the Q-network and the auto-encoders are fitted to."""

import torch
from torch import Tensor

from sandlot.nn.mlp import Weights, activations


def output(layers: Weights, inputs: Tensor) -> Tensor:
    return activations(layers, inputs, torch.sigmoid)[-1]


def q_values(layers: Weights, states: Tensor, legal: Tensor) -> Tensor:
    """[state, action], and minus infinity where the action is not legal."""
    count, actions = legal.shape
    pairs = [states.repeat_interleave(actions, 0), torch.eye(actions).repeat(count, 1)]
    return output(layers, torch.cat(pairs, 1)).view(count, actions).masked_fill(~legal, -torch.inf)


def q_loss(pairs: Tensor, targets: Tensor, layers: Weights) -> Tensor:
    return (output(layers, pairs)[:, 0] - targets).square().mean()


def imitation_loss(states: Tensor, legal: Tensor, best: Tensor, layers: Weights) -> Tensor:
    return torch.nn.functional.cross_entropy(output(layers, states).masked_fill(~legal, -1e9), best)


def autoencoder_loss(
    inputs: Tensor, weight_penalty: float, sparsity: float, sparsity_penalty: float, layers: Weights
) -> Tensor:
    """The chapter's equations 2 to 4, for an encoder and a linear decoder."""
    _, code, restored = activations(layers, inputs, torch.sigmoid)
    error = (restored - inputs).square().sum(1).mean()
    weights = sum(weight.square().sum() for weight, _ in layers) / 2.0
    active = code.mean(0).clamp(1e-6, 1.0 - 1e-6)
    on, off = sparsity, 1.0 - sparsity
    divergence = (on * (on / active).log() + off * (off / (1.0 - active)).log()).sum()
    return error + weight_penalty * weights + sparsity_penalty * divergence
