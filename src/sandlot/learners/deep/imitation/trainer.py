"""DAgger: play, note what the teacher would do, and fit to all that has been noted."""

import numpy as np

from sandlot.errors import SandlotError
from sandlot.jit.records import Floats
from sandlot.learners.deep.experience import Experience
from sandlot.learners.deep.imitation.settings import Imitation
from sandlot.learners.deep.models import mean_of
from sandlot.learners.deep.settings import Answer
from sandlot.learners.deep.trainer import ReplayTrainer
from sandlot.nn.distributions import Heads
from sandlot.runtime.batch import Batch
from sandlot.runtime.rows import Rows


class ImitationTrainer(ReplayTrainer[Imitation]):
    diagnostics = ("imitation_loss", "entropy", "agreement")

    def build(self) -> None:
        self._heads = Heads(self.team.role, self.device)

    def actor(self, batch: Batch | None, seats: list[int], key: int, share_done: float) -> Answer:
        if batch is None:
            raise SandlotError("imitate learns only in the simulator. Go on from it with ppo.")
        student, rng = (
            super().actor(batch, seats, key, share_done),
            np.random.default_rng(key % 2**63),
        )
        teachers_share = 1.0 - share_done / self.settings.handover if self.settings.dagger else 1.0

        def answer(rows: Rows) -> tuple[Floats, Floats]:
            own, _ = student(rows)
            advice = batch.advice()[:, : own.shape[1]]
            return np.where(rng.random((len(own), 1)) < teachers_share, advice, own), np.hstack(
                [advice, own]
            )

        return answer

    def fit(self, experience: Experience, share_done: float) -> list[float]:
        advice, own = np.hsplit(experience.notes[experience.deciding], 2)
        agreement = np.all(abs(advice - own) <= self._heads.tolerances, axis=1).mean()
        losses, entropies = [], []
        for some in self.drawn_batches(experience):
            legal, advised = self.tensor(some.legal), self.tensor(np.hsplit(some.notes, 2)[0])
            student = self.pass_of(self.playing, self.inputs(some), some)
            for rows in self.minibatches(np.flatnonzero(some.deciding), student.groups, 1):
                log_probs, entropy = self._heads.judge(student(rows), legal[rows], advised[rows])
                loss = -log_probs.mean()
                (loss - self.settings.entropy * entropy.mean()).backward()
                self.playing.step(self.settings.learning_rate * self.share_left(share_done))
                losses.append(loss.detach())
                entropies.append(entropy.detach().mean())
        return [mean_of(losses), mean_of(entropies), float(agreement)]
