"""From the members' values [step, member] and the global state to the team's value."""

from torch import Tensor, nn


def summed(values: Tensor, states: Tensor) -> Tensor:
    return values.sum(1)


class MonotonicMixer(nn.Module):
    """The state chooses the weights of a small network. None is negative, so each member's best
    action is the team's best."""

    def __init__(self, members: int, state: int, hidden: int) -> None:
        super().__init__()
        self._sizes = [members * hidden, hidden, hidden, 1]
        self.hypernetwork = nn.Sequential(
            nn.Linear(state, 2 * hidden), nn.ReLU(), nn.Linear(2 * hidden, sum(self._sizes))
        )

    def forward(self, values: Tensor, states: Tensor) -> Tensor:
        first, bias, second, level = self.hypernetwork(states).split(self._sizes, 1)
        sums = (values[..., None] * first.abs().unflatten(1, (values.shape[1], -1))).sum(1) + bias
        total: Tensor = (nn.functional.elu(sums) * second.abs()).sum(1) + level[:, 0]
        return total
