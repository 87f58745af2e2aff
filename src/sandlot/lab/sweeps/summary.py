"""What a sweep found, after Agarwal and others (2021): interquartile means, and chances of gain."""

import csv
import io
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from sandlot.core.world import Metric
from sandlot.lab.plan import Plan
from sandlot.lab.reports import learning_curves
from sandlot.lab.runs import REPORT, load
from sandlot.lab.statistics import Estimate, chance_of_exceeding, interquartile_mean
from sandlot.lab.sweeps.grid import Grid
from sandlot.views.pages import Block, Heading, Page, Paragraph, Table

RESULTS = "results.csv"
_MOST_CURVES, _MOST_SEEDS_DRAWN = 8, 30


class Trial(NamedTuple):
    cell: int
    seed: int
    run: Path | None
    metrics: dict[str, float]
    fault: str | None


class Row(NamedTuple):
    cell: int
    label: str
    seeds: int
    iqm: Estimate
    improvement: Estimate | None
    """The chance that one of its runs beats one of the first row's."""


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

    @cached_property
    def _first_plan(self) -> Plan:
        return next(cell.plan for cell in self.grid.cells if isinstance(cell.plan, Plan))

    @property
    def headline(self) -> Metric:
        return self._first_plan.world.metrics[0]

    @property
    def _sign(self) -> float:
        return -1.0 if self._first_plan.terms.role in self.headline.lowered_by else 1.0

    @cached_property
    def rows(self) -> list[Row]:
        scores: dict[int, list[float]] = {}
        for trial in (it for it in self.trials if it.run):
            scores.setdefault(trial.cell, []).append(trial.metrics[self.headline.name])
        rows: list[Row] = []
        for cell, values in scores.items():
            signed = [
                [self._sign * it for it in some] for some in (values, next(iter(scores.values())))
            ]
            improvement = chance_of_exceeding(*signed) if rows else None
            label = self.grid.cells[cell].label
            rows.append(Row(cell, label, len(values), interquartile_mean(values), improvement))
        return rows

    def table(self) -> Table:
        headings = [
            "Settings",
            "Seeds",
            f"{self.headline.name}, interquartile mean",
            "Chance of beating the first",
        ]
        return Table(
            headings, [(it.label, it.seeds, it.iqm, it.improvement or "") for it in self.rows]
        )

    def as_json(self) -> dict[str, Any]:
        rows = [
            {
                "settings": self.grid.cells[it.cell].values,
                "seeds": it.seeds,
                "iqm": it.iqm.as_json(),
                "probability_of_improvement": it.improvement and it.improvement.as_json(),
            }
            for it in self.rows
        ]
        files = {"report": str(self.report), "results": str(self.folder / RESULTS)}
        return {"metric": self.headline.name, "rows": rows, "failures": self.failures, **files}

    def csv(self) -> str:
        """One row for each metric of each finished trial."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*map(_inert, self.grid.cells[0].values), "seed", "metric", "value", "run"])
        for trial in self.trials:
            values = [*map(_inert, self.grid.cells[trial.cell].values.values()), trial.seed]
            for name, value in trial.metrics.items():
                writer.writerow(
                    [*values, _inert(name), value, trial.run and f"trials/{trial.run.name}"]
                )
        return text.getvalue()

    def page(self) -> Page:
        about = "Runs are judged on fresh episodes. Intervals are 95%, by bootstrap over seeds."
        blocks: list[Block] = [Paragraph(about), self.table()]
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


def _inert(value: object) -> object:
    """A spreadsheet would take text that begins so for a formula."""
    return (
        f"'{value}"
        if isinstance(value, str) and value[:1] in ("=", "+", "-", "@", "\t", "\r")
        else value
    )
