"""The learning curve: at most a few hundred rows, however long the run."""

import csv
import io
from collections.abc import Sequence

import numpy as np

from sandlot.core.game import Episodes
from sandlot.core.records import Doubles

ROWS = 512
_EPISODES, _TICKS = 0, 1


class Curve:
    """Sums over stretches of episodes. When the rows run out, neighbours merge.

    The sums are the same to the bit however the episodes are handed in.
    """

    def __init__(self, metrics: Sequence[str], sums: Doubles | None = None) -> None:
        self.columns = ["episodes", "ticks", "reward", *metrics]
        self.sums = np.zeros((ROWS, len(self.columns))) if sums is None else sums

    @property
    def episodes(self) -> int:
        return int(self.sums[:, _EPISODES].sum())

    @property
    def ticks(self) -> int:
        return int(self.sums[:, _TICKS].sum())

    def add(self, played: Episodes, seats: Sequence[int]) -> None:
        """Count `played`, averaging rewards and metrics over `seats`."""
        own = list(seats)
        rewards = sum(played.rewards[:, seat] for seat in own) / len(own)
        metrics = sum(played.metrics[:, seat] for seat in own) / len(own)
        rows = np.column_stack([np.ones(len(played.ticks)), played.ticks, rewards, metrics])
        while len(rows):
            done, stretch = self.episodes, max(1, int(self.sums[0, _EPISODES]))
            room = ROWS * stretch - done
            if room == 0:
                merged = self.sums[0::2] + self.sums[1::2]
                self.sums = np.concatenate([merged, np.zeros_like(merged)])
                continue
            fitting, rows = rows[:room], rows[room:]
            np.add.at(self.sums, (done + np.arange(len(fitting))) // stretch, fitting)

    def table(self) -> dict[str, Doubles]:
        """Episodes and ticks so far, and the other columns' means over each stretch."""
        sums = self.sums[self.sums[:, _EPISODES] > 0]
        rows = np.hstack([sums[:, :2].cumsum(axis=0), sums[:, 2:] / sums[:, :1]])
        return dict(zip(self.columns, rows.T))

    def recent(self, column: str) -> float:
        """The column's mean over about the last twentieth of the run."""
        sums = self.sums[self.sums[:, _EPISODES] > 0]
        last = sums[-(len(sums) // 20 + 1) :].sum(axis=0)
        return float(last[self.columns.index(column)] / max(last[_EPISODES], 1.0))

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(self.columns)
        for episodes, ticks, *means in zip(*self.table().values()):
            writer.writerow([int(episodes), int(ticks), *(f"{mean:.6g}" for mean in means)])
        return text.getvalue()
