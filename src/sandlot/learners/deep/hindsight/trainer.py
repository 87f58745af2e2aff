"""Play greedily, keep the decisions that the world reviews, and fit to its verdicts."""

import numpy as np
import torch
from torch import Tensor

from sandlot.errors import SandlotError
from sandlot.jit.records import Floats
from sandlot.learners.deep.experience import Experience
from sandlot.learners.deep.hindsight.reviews import Reviews
from sandlot.learners.deep.hindsight.settings import Hindsight
from sandlot.learners.deep.models import mean_of
from sandlot.learners.deep.settings import Answer
from sandlot.learners.deep.trainer import DeepTrainer
from sandlot.nn.choosing import Chooser
from sandlot.nn.distributions import ILLEGAL
from sandlot.runtime.batch import Batch
from sandlot.runtime.rows import Rows


def losses(logits: Tensor, worths: Tensor, temperature: float) -> tuple[Tensor, Tensor]:
    """For one head: the squared error, and the expected regret, each summed over the rows.

    Only differences between a row's actions count. A worth that is NaN is not known.
    """
    known = ~worths.isnan()
    counts, worths = known.sum(1, keepdim=True).clamp(min=1), worths.nan_to_num()
    errors = (temperature * logits - worths) * known
    errors = (errors - errors.sum(1, keepdim=True) / counts) * known
    regrets = (worths.masked_fill(~known, ILLEGAL).amax(1, keepdim=True) - worths) * known
    probabilities = logits.masked_fill(~known, ILLEGAL).softmax(1)
    return (errors.square() / counts).sum(), (probabilities * regrets).sum()


class HindsightTrainer(DeepTrainer[Hindsight]):
    diagnostics = ("squared_error", "regret")
    needs_reviews = True

    def build(self) -> None:
        if self.playing.module.memory_size:
            raise SandlotError("hindsight keeps single decisions, so its network has no memory.")

    def rows_kept(self) -> int:
        return self.settings.batch

    def chooser(self, share_done: float) -> Chooser:
        """Every action is reviewed, so none needs trying."""
        return Chooser(greedy=True)

    def actor(self, batch: Batch | None, seats: list[int], key: int, share_done: float) -> Answer:
        if batch is None:
            raise SandlotError("hindsight learns only in the simulator.")
        self._reviews = Reviews(self.team, batch.num_envs)
        return super().actor(batch, seats, key, share_done)

    def kept(self, rows: Rows, actions: Floats, notes: Floats) -> tuple[Rows, Floats, Floats]:
        return self._reviews.matched(rows, actions)

    def fit(self, experience: Experience, share_done: float) -> list[float]:
        settings, rows = self.settings, np.arange(len(experience.notes))
        network = self.pass_of(self.playing, self.inputs(experience), experience)
        worths = self.tensor(np.where(experience.legal, experience.notes, np.nan))
        errors, regrets = [], []
        for some in self.minibatches(rows, None, settings.epochs):
            logits, heads = network(some), self.team.role.choices().values()
            each = [losses(logits[:, it], worths[some, it], settings.temperature) for it in heads]
            error, regret = (torch.stack(it).sum() / len(some) for it in zip(*each))
            ((error + settings.focus * regret) / settings.temperature).backward()
            self.playing.step(settings.learning_rate * self.share_left(share_done))
            errors.append(error.detach())
            regrets.append(regret.detach())
        return [mean_of(errors), mean_of(regrets)]
