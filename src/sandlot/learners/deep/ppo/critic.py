"""The critic's part of an update, which a second process can do while the policy learns.

Small networks gain little from PyTorch's threads, and Python's threads would wait for each other.
"""

import threading
from contextlib import suppress
from typing import Any, NamedTuple

import torch
from torch import Tensor

from sandlot.core.player import Tensors
from sandlot.errors import SandlotError
from sandlot.files.pipes import Helper, ProcessDiedError, serve
from sandlot.jit.records import Floats, Integers
from sandlot.learners.deep.models import Model, Pass, mean_of
from sandlot.learners.deep.settings import Tuning
from sandlot.nn.graph import Graph
from sandlot.nn.modules import GraphModule, Members

_NAME = "critic"


def fit_values(
    critic: Model[Members], values: Pass, targets: Tensor, minibatches: list[Tensor], rate: float
) -> float:
    losses = []
    for rows in minibatches:
        loss = torch.nn.functional.mse_loss(values(rows)[:, 0], targets.index_select(0, rows))
        (loss / 2.0).backward()
        critic.step(rate)
        losses.append(loss.detach())
    return mean_of(losses)


class Design(NamedTuple):
    """Of a critic."""

    graph: Graph
    prefixes: list[str]
    tuning: Tuning

    def model(self, device: torch.device) -> Model[Members]:
        networks = Members([GraphModule(self.graph) for _ in self.prefixes], self.prefixes)
        return Model(networks, device, self.tuning)


class Job(NamedTuple):
    """What `fit_values` needs, as arrays."""

    inputs: Floats
    members: Integers
    targets: Floats
    minibatches: list[Integers]
    rate: float


class CriticProcess:
    """It gives the same bits as this process would, so it is used from whenever it is ready."""

    def __init__(self, critic: Model[Members], design: Design, threads: int) -> None:
        self._critic, self._helper = critic, Helper(__name__)
        self._helper.send((design, threads))
        self._greeting = threading.Thread(target=_await, args=(self._helper,), daemon=True)
        self._greeting.start()

    def is_ready(self) -> bool:
        return not self._greeting.is_alive() and self._helper.stop.alive

    def begin(self, job: Job) -> None:
        self._helper.send((self._critic.saved(_NAME), job))

    def finish(self) -> float:
        try:
            state, loss = self._helper.receive()
        except ProcessDiedError as error:
            raise SandlotError(
                f"The critic's process died, with {error}. Is there enough memory?"
            ) from None
        self._critic.restore(state, _NAME)
        return float(loss)


def _await(helper: Helper) -> None:
    with suppress(ProcessDiedError):
        helper.receive()


class _Server:
    def __init__(self) -> None:
        self._critic: Model[Members] | None = None

    def __call__(self, request: tuple[Any, Any]) -> tuple[Tensors, float] | None:
        if self._critic is None:
            design, threads = request
            self._critic = design.model(torch.device("cpu"))
            torch.set_num_threads(threads)
            return None
        state, job = request
        self._critic.restore(state, _NAME)
        inputs, members, targets = map(torch.from_numpy, job[:3])
        values, minibatches = (
            Pass(self._critic.module, inputs, members),
            list(map(torch.from_numpy, job.minibatches)),
        )
        loss = fit_values(self._critic, values, targets, minibatches, job.rate)
        return self._critic.saved(_NAME), loss


if __name__ == "__main__":
    serve(_Server())
