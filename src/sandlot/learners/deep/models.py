"""A network under training: its optimiser, and its pass over the rows of whole episodes."""

from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from sandlot.core.player import Tensors
from sandlot.core.tensors import checked
from sandlot.errors import SandlotError
from sandlot.jit.records import Flags, Integers
from sandlot.learners.deep import machine, repeats
from sandlot.learners.deep.settings import Tuning
from sandlot.nn.modules import GraphModule, Members, tensor_like

Module = TypeVar("Module", bound=nn.Module)

_ROWS_AT_ONCE = 4096
_MOMENTS = ("exp_avg", "exp_avg_sq")


class Model(Generic[Module]):
    def __init__(self, module: Module, device: torch.device, tuning: Tuning) -> None:
        self.module, self.steps, self._limit = module.to(device), 0, tuning.gradient_limit
        for it in module.modules():
            if isinstance(it, GraphModule) and tuning.precision == "auto":
                it.dtype = machine.quickest_dtype(device, tuning.minibatch * it.graph.weight_count)
        self._parameters = [it for it in module.parameters() if it.requires_grad]
        self._sizes = [it.numel() for it in self._parameters]
        # Autograd adds into these views, so that clipping and clearing are one operation each.
        self._gradient = torch.zeros(sum(self._sizes), device=device)
        for parameter, gradient in zip(self._parameters, self._shaped(self._gradient)):
            parameter.grad = gradient
        self._optimiser = torch.optim.AdamW(
            self._parameters, eps=1e-5, weight_decay=tuning.weight_decay, fused=True
        )

    def step(self, learning_rate: float) -> None:
        """Follow the gradient that `backward` has left."""
        self._gradient *= (self._limit / (self._gradient.norm() + 1e-6)).clamp(max=1.0)
        self._optimiser.param_groups[0]["lr"] = learning_rate
        self._optimiser.step()
        self._gradient.zero_()
        self.steps += 1

    def check_finite(self, name: str) -> None:
        state = self._state()
        if not state.isfinite().all() or state[0].abs().max() > 1e6:
            raise SandlotError(
                f"The loss is no longer a finite number: the {name} network diverged. The last "
                "good checkpoint is kept. Lower learner.learning_rate, or check the rewards."
            )

    def saved(self, name: str) -> Tensors:
        fixed = {f"{name}.{key}": it.cpu().numpy().copy() for key, it in self._fixed().items()}
        steps = np.array([self.steps], np.int64)
        return {name: self._state().cpu().numpy(), f"{name}.steps": steps, **fixed}

    def restore(self, tensors: Tensors, name: str) -> None:
        state = torch.from_numpy(checked(tensors, name, np.float32, 3, len(self._gradient)))
        self.steps = int(checked(tensors, f"{name}.steps", np.int64, 1)[0])
        for parameter, value, *both in zip(
            self._parameters, *map(self._shaped, state.to(self._gradient))
        ):
            parameter.detach().copy_(value)
            step = self._gradient.new_tensor(self.steps)
            self._optimiser.state[parameter] = {"step": step, **dict(zip(_MOMENTS, both))}
        for key, own in self._fixed().items():
            own.copy_(tensor_like(own, tensors, f"{name}.{key}"))

    def _state(self) -> Tensor:
        """The parameters and Adam's two moments, a row each."""
        state = self._gradient.new_zeros(3, len(self._gradient))
        for parameter, *targets in zip(self._parameters, *map(self._shaped, state)):
            moments = self._optimiser.state.get(parameter, {})
            sources = [parameter.detach(), *(moments[it] for it in _MOMENTS if moments)]
            for target, source in zip(targets, sources):
                target.copy_(source)
        return state

    def _fixed(self) -> dict[str, Tensor]:
        """Buffers, and parameters that are not trained."""
        everything = self.module.state_dict(keep_vars=True).items()
        return {name: it for name, it in everything if not it.requires_grad}

    def _shaped(self, flat: Tensor) -> list[Tensor]:
        parts = flat.split_with_sizes(self._sizes)
        return [part.view_as(it) for part, it in zip(parts, self._parameters)]


class Pass:
    """A network's outputs for any rows of an experience.

    With memory, each seat's episode is cut into sequences. Each starts from the memory that the
    network had there when the pass was made.
    """

    def __init__(
        self,
        network: Members,
        inputs: Tensor,
        members: Tensor,
        first: Flags | None = None,
        sequence: int = 1,
    ) -> None:
        """With memory, it needs to know which rows are a seat's `first`."""
        self._network, self._inputs, self._members = network, inputs, members
        self._memories = inputs.new_zeros(0)
        self._firsts = repeats.first_alike(network, inputs)
        self._outputs: Tensor | None = None
        self.groups: Integers | None = None
        """For each row, its sequence. A minibatch should take whole ones."""
        if network.memory_size and first is not None:
            self._cut(first, sequence)

    def __call__(self, rows: Tensor) -> Tensor:
        if self._firsts is not None:
            rows, places = repeats.distinct(self._firsts, rows)
            return self._each(rows).index_select(0, places)
        if self.groups is None:
            return self._each(rows)
        sequences, columns = self._sequences[rows].unique(return_inverse=True)
        return self._run(sequences)[0][self._times[rows], columns]

    @torch.no_grad()
    def every_row(self) -> Tensor:
        """As the network was when first asked, and with no gradient."""
        if self._outputs is None:
            rows = torch.arange(len(self._inputs), device=self._inputs.device)
            self._outputs = torch.cat([self(part) for part in rows.split(_ROWS_AT_ONCE)])
        return self._outputs

    def _each(self, rows: Tensor) -> Tensor:
        members = self._members[rows] if len(self._network.networks) > 1 else rows
        outputs: Tensor = self._network(self._inputs.index_select(0, rows), members, rows)[0]
        return outputs

    @torch.no_grad()
    def _cut(self, first: Flags, length: int) -> None:
        rows = np.arange(len(first))
        places = rows - np.maximum.accumulate(np.where(first, rows, 0))
        length = min(length, int(places.max()) + 1)
        starts = np.flatnonzero(places % length == 0)
        self.groups = np.cumsum(places % length == 0) - 1
        self._sequences, self._times = self._tensor(self.groups), self._tensor(places % length)
        # A short sequence runs on into other rows, whose outputs are never read.
        self._rows = self._tensor(np.minimum(starts + np.arange(length)[:, None], rows[-1]))
        self._memories = self._inputs.new_zeros(len(starts), self._network.memory_size)
        depths, parts = places[starts] // length, []
        order = np.argsort(depths, kind="stable")
        for alike in np.split(order, np.flatnonzero(np.diff(depths[order])) + 1):
            outputs, memories = self._run(self._tensor(alike))
            goes_on = self._tensor(np.append(depths, 0)[alike + 1] > 0)
            self._memories[self._tensor(alike + 1)[goes_on]] = memories[goes_on]
            parts.append(outputs)
        columns = self._tensor(np.argsort(order))[self._sequences]
        self._outputs = torch.cat(parts, 1)[self._times, columns]

    def _run(self, sequences: Tensor) -> tuple[Tensor, Tensor]:
        rows = self._rows[:, sequences]
        return self._network(self._inputs[rows], self._members[rows[0]], self._memories[sequences])  # type: ignore[no-any-return]

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._inputs.device)


def mean_of(values: list[Tensor]) -> float:
    return float(torch.stack(values).mean())


def minibatches(
    items: Integers, groups: Integers | None, size: int, epochs: int, rng: np.random.Generator
) -> Iterator[Tensor]:
    """`size` items or up to twice as many, so that none is left over. A group stays together."""
    for _ in range(epochs):
        if groups is None:
            shuffled = rng.permutation(items)
        else:
            ranks = rng.permutation(groups.max() + 1)[groups[items]]
            shuffled = items[np.argsort(ranks, kind="stable")]
        yield from torch.from_numpy(shuffled).tensor_split(max(1, len(items) // size))
