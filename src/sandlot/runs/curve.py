"""The learning curve: at most a few hundred rows, however long the run."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from sandlot.files.tables import csv_text
from sandlot.jit.records import Doubles
from sandlot.runtime.loop import Episodes

ROWS = 512
_LEAST_IN_A_STRETCH = 8
_EPISODES, _TICKS = 0, 1


class Stretches:
    """Sums over stretches of episodes, or of updates. When the rows run out, neighbours merge.

    The sums are the same to the bit however they are handed in.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.columns = ["episodes", "ticks", *names]
        self.sums = np.zeros((ROWS, 2 * len(self.columns)))
        """Of each column, and then of each one's squares."""

    @property
    def episodes(self) -> int:
        return int(self.sums[:, _EPISODES].sum())

    @property
    def ticks(self) -> int:
        return int(self.sums[:, _TICKS].sum())

    def add_rows(self, ticks: ArrayLike, values: ArrayLike) -> None:
        rows = np.column_stack([np.ones(np.size(ticks)), ticks, values])
        rows = np.hstack([rows, rows**2])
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
        sums = self._stretches()
        rows = np.hstack([sums[:, :2].cumsum(axis=0), sums[:, 2:] / sums[:, :1]])
        return dict(zip(self.columns, rows.T))

    def moments(self, column: str, points: int) -> tuple[Doubles, ...]:
        """Ticks so far, and the column's count, mean and variance, in about `points` stretches."""
        rows = self._stretches()
        # A stretch of two or three episodes has an interval so wide as to flatten the curve.
        points = max(1, min(points, len(rows), self.episodes // _LEAST_IN_A_STRETCH))
        sums = np.array([it.sum(axis=0) for it in np.array_split(rows, points)])
        count, index = sums[:, _EPISODES], self.columns.index(column)
        mean, mean_square = sums[:, index] / count, sums[:, index + len(self.columns)] / count
        return sums[:, _TICKS].cumsum(), count, mean, mean_square - mean**2

    def recent(self, column: str) -> float:
        """The column's mean over about the last twentieth of the run."""
        sums = self._stretches()
        last = sums[-(len(sums) // 20 + 1) :].sum(axis=0)
        return float(last[self.columns.index(column)] / max(last[_EPISODES], 1.0))

    def at(self, ticks: Doubles) -> dict[str, Doubles]:
        """Each named column's value in the stretch that holds each of these ticks."""
        table = self.table()
        rows = np.searchsorted(table["ticks"], ticks)
        return {name: np.append(table[name], np.nan)[rows] for name in self.columns[2:]}

    def _stretches(self) -> Doubles:
        """The rows in use. A short last one joins the one before, or it would be the noisiest."""
        sums = self.sums[self.sums[:, _EPISODES] > 0]
        if len(sums) > 1 and sums[-1, _EPISODES] < sums[0, _EPISODES]:
            return np.vstack([sums[:-2], sums[-2:].sum(axis=0)])
        return sums


class Curve(Stretches):
    def __init__(self, metrics: Sequence[str]) -> None:
        super().__init__(["reward", *metrics])

    def add(self, played: Episodes, seats: Sequence[int]) -> None:
        """Count `played`, averaging rewards and metrics over `seats`."""
        own = list(seats)
        rewards = sum(played.rewards[:, seat] for seat in own) / len(own)
        metrics = sum(played.metrics[:, seat] for seat in own) / len(own)
        self.add_rows(played.ticks, np.column_stack([rewards, metrics]))

    def restore(self, sums: Doubles, metrics: Sequence[str]) -> None:
        """Take `sums` whose metrics may be in another order."""
        stored = [*self.columns[: -len(metrics)], *metrics]
        order = [stored.index(name) for name in self.columns]
        self.sums = np.ascontiguousarray(sums[:, [*order, *(n + len(order) for n in order)]])


def curve_csv(table: Mapping[str, Doubles]) -> str:
    """A cell is empty where there is no value yet."""
    rows = (
        [int(episodes), int(ticks), *("" if math.isnan(it) else float(f"{it:.6g}") for it in means)]
        for episodes, ticks, *means in np.column_stack(list(table.values())).tolist()
    )
    return csv_text(list(table), rows)
