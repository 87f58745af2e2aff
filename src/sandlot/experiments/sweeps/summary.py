"""What a sweep found, after Agarwal and others (2021): interquartile means, and likely gains."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from sandlot.core.world import Metric
from sandlot.evaluation.evaluation import cut_short_remark
from sandlot.evaluation.statistics import Estimate, interquartile_mean, probability_of_improvement
from sandlot.experiments.sweeps.grid import Grid
from sandlot.files.tables import csv_text
from sandlot.reports.pages import Block, Heading, Page, Paragraph, Table
from sandlot.reports.run_report import learning_curves
from sandlot.runs.plan import Plan
from sandlot.runs.run import REPORT, load

RESULTS = "results.csv"
_MOST_CURVES, _MOST_SEEDS_DRAWN = 8, 30


class Trial(NamedTuple):
    cell: int
    seed: int
    run: Path | None
    metrics: dict[str, float]
    fault: str | None
    cut_short: int = 0
    """Episodes of its evaluation that the time limit stopped."""
    shortfall: str | None = None


class Row(NamedTuple):
    cell: int
    label: str
    seeds: int
    iqm: Estimate
    improvement: Estimate | None
    """The probability that one of its runs beats one of the first row's."""


@dataclass(frozen=True)
class Sweep:
    """Shows its report in a notebook."""

    folder: Path
    grid: Grid = field(repr=False)
    trials: list[Trial] = field(repr=False)

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    @property
    def failures(self) -> list[str]:
        failed = (it for it in self.trials if it.fault is not None)
        return [f"{self.grid.cells[it.cell].label}, seed {it.seed}: {it.fault}" for it in failed]

    @property
    def notes(self) -> list[str]:
        """What a reader of the results must know, cell by cell."""
        notes = []
        for row in self.rows:
            trials = self._finished[row.cell]
            shortfalls = Counter(it.shortfall for it in trials if it.shortfall)
            said = [f"{text} ({n} of {row.seeds} seeds)" for text, n in shortfalls.items()]
            episodes = self.grid.eval_episodes or self._first_plan.world.usual().episodes
            said += cut_short_remark(sum(it.cut_short for it in trials), row.seeds * episodes)
            notes += [f"{row.label}: {text}" for text in said]
        return notes

    @cached_property
    def _finished(self) -> dict[int, list[Trial]]:
        """By cell."""
        trials: dict[int, list[Trial]] = {}
        for trial in (it for it in self.trials if it.run):
            trials.setdefault(trial.cell, []).append(trial)
        return trials

    @cached_property
    def _first_plan(self) -> Plan:
        return next(cell.plan for cell in self.grid.cells if isinstance(cell.plan, Plan))

    @property
    def headline(self) -> Metric:
        return self._first_plan.world.metrics[0]

    @property
    def _sign(self) -> float:
        return -1.0 if self._first_plan.setup.role in self.headline.lowered_by else 1.0

    @cached_property
    def rows(self) -> list[Row]:
        name = self.headline.name
        scores = {n: [it.metrics[name] for it in some] for n, some in self._finished.items()}
        rows: list[Row] = []
        for cell, values in scores.items():
            signed = [
                [self._sign * it for it in some] for some in (values, next(iter(scores.values())))
            ]
            improvement = probability_of_improvement(*signed) if rows else None
            label = self.grid.cells[cell].label
            rows.append(
                Row(
                    cell,
                    label,
                    len(values),
                    interquartile_mean(values, self.headline.bounds),
                    improvement,
                )
            )
        return rows

    def table(self) -> Table:
        headings = [
            "Settings",
            "Seeds",
            f"{self.headline.name}, interquartile mean",
            "Probability of beating the first",
        ]
        return Table(
            headings, [(it.label, it.seeds, it.iqm, it.improvement or "") for it in self.rows]
        )

    def as_json(self) -> dict[str, Any]:
        rows = [
            {
                "settings": self.grid.cells[it.cell].values,
                "seeds": it.seeds,
                "cut_short": sum(trial.cut_short for trial in self._finished[it.cell]),
                "iqm": it.iqm.as_json(),
                "probability_of_improvement": it.improvement and it.improvement.as_json(),
            }
            for it in self.rows
        ]
        files = {"report": str(self.report), "results": str(self.folder / RESULTS)}
        remarks = {"failures": self.failures, "notes": self.notes}
        return {"metric": self.headline.name, "rows": rows, **remarks, **files}

    def csv(self) -> str:
        """One row for each metric of each finished trial."""
        cells = self.grid.cells
        rows = (
            [*cells[it.cell].values.values(), it.seed, *metric, it.run and f"trials/{it.run.name}"]
            for it in self.trials
            for metric in it.metrics.items()
        )
        return csv_text([*cells[0].values, "seed", "metric", "value", "run"], rows)

    def page(self) -> Page:
        about = "Runs are judged on fresh episodes. Intervals are 95%, over seeds."
        blocks: list[Block] = [Paragraph(about), self.table(), *map(Paragraph, self.notes[:100])]
        if self.failures:
            blocks += [Heading("Failed trials"), *map(Paragraph, self.failures[:100])]
        best = sorted(self.rows, key=lambda it: -self._sign * it.iqm.mean)[:_MOST_CURVES]
        runs = {
            row.label: [it.run for it in self.trials if it.cell == row.cell and it.run]
            for row in best
        }
        if runs:
            drawn = {
                label: list(map(load, some[:_MOST_SEEDS_DRAWN])) for label, some in runs.items()
            }
            blocks += [Heading(f"Learning, for the best {len(best)}"), *learning_curves(drawn)]
        return Page(f"A sweep: {self.folder.resolve().name}", blocks)

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()
