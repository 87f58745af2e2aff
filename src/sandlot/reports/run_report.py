"""The report on one run, or on several."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sandlot.core.world import Metric, World
from sandlot.engines.rcss.match_log import is_log
from sandlot.errors import SandlotError
from sandlot.evaluation.evaluation import (
    Evaluation,
    baselines,
    cut_short_remark,
    estimates,
    judge,
    own_match,
)
from sandlot.evaluation.statistics import band_over_seeds, estimate_from_moments
from sandlot.files.whole import PathLike, write_whole
from sandlot.reports import plots
from sandlot.reports.match_report import MatchReport, report_on_logs
from sandlot.reports.pages import Block, Gallery, Heading, Page, Paragraph, Picture, Table
from sandlot.reports.training_sections import diagnostics, leagues
from sandlot.reports.watching import REPORT_TICKS, footage_of
from sandlot.runs.curve import Curve
from sandlot.runs.run import REPORT, Checkpoint, Run, load
from sandlot.runs.sources import brief, refuse_if_shipped
from sandlot.runtime.pacing import Watcher, unwatched

_POINTS = 128


@dataclass(frozen=True, repr=False)
class Report:
    """Shows itself in a notebook."""

    path: Path
    page: Page
    learned: dict[str, Evaluation]
    """By run."""
    scripted: dict[str, Evaluation]
    """In the seats of the first run."""
    remarks: list[str]
    """What a reader of the results must know."""

    def as_json(self) -> dict[str, Any]:
        results = {name: result.as_json() for name, result in self.learned.items()}
        return {"report": str(self.path), "runs": results, "notes": self.remarks}

    def _repr_html_(self) -> str:
        return self.page._repr_html_()


def report(
    *runs: PathLike, out: PathLike | None = None, watcher: Watcher = unwatched
) -> Report | MatchReport:
    """Write one page on `runs`: to `out`, else into the one run's folder, else to report.html.

    In place of runs, it takes the server's logs of matches.
    """
    if not any(map(is_log, runs)):
        return report_on_runs(runs, out, watcher)
    if not all(map(is_log, runs)):
        raise SandlotError("A report takes runs or logs of matches, and not both.")
    return report_on_logs(runs, _checked_path(out or REPORT), watcher)


def _checked_path(path: PathLike) -> Path:
    if Path(path).suffix.lower() != ".html":
        raise SandlotError(f"Cannot write {path}: its name must end in .html.")
    return Path(path)


def report_on_runs(runs: Sequence[PathLike], out: PathLike | None, watcher: Watcher) -> Report:
    for run in runs:
        refuse_if_shipped(run)
    opened = [load(run) for run in runs]
    worlds = sorted({run.plan.world.name for run in opened})
    if len(worlds) != 1:
        raise SandlotError(f"A report takes runs of one world, and was given {worlds}.")
    path = _checked_path(out or (Path(runs[0], REPORT) if len(runs) == 1 else REPORT))
    names = _names(opened)
    named = dict(zip(names, opened))
    groups = _grouped_by_settings(named)
    learning = learning_curves(
        {label: [named[name] for name in group] for label, group in groups.items()}
    )
    learned = {name: judge(own_match(run), watcher=watcher) for name, run in named.items()}
    scripted = baselines(opened[0], watcher)
    checkpoints = {name: _checkpoint(run) for name, run in named.items()}
    remarks = _remarks(opened[0], learned, scripted)
    blocks = [
        Heading("Results"),
        *map(Paragraph, remarks),
        *_results(opened[0].plan.world, opened[0].plan.setup.seed, learned, scripted, groups),
        Heading("Learning"),
        *learning,
        *diagnostics(checkpoints),
        *leagues(checkpoints, opened[0].plan.world.metrics[0].name),
        Heading(f"An episode of {names[0]}"),
        footage_of(own_match(opened[0]), REPORT_TICKS),
        Heading("Settings"),
        _settings({label: [named[name] for name in group] for label, group in groups.items()}),
    ]
    page = Page(f"{worlds[0]}: {_label(*names)}", blocks)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, page.html())
    return Report(path, page, learned, scripted, remarks)


def _remarks(
    first: Run, learned: dict[str, Evaluation], scripted: dict[str, Evaluation]
) -> list[str]:
    remarks = list(dict.fromkeys(note for result in learned.values() for note in result.notes))
    for name, result in [*learned.items(), *scripted.items()]:
        remarks += [f"{name}: {it}" for it in cut_short_remark(result.cut_short, result.episodes)]
    metric, (name, result) = first.plan.world.metrics[0], next(iter(learned.items()))
    ours, random = result.metrics[metric.name], scripted["random"].metrics[metric.name]
    is_lowered = first.plan.setup.role in metric.lowered_by
    if ours.high >= random.mean if is_lowered else ours.low <= random.mean:
        remarks.append(f"{name} is not clearly better than random at {metric.name}.")
    return remarks


def _names(runs: Sequence[Run]) -> list[str]:
    """The folders' names, with as many parents as it takes to tell them apart."""
    paths = [run.path.resolve().parts for run in runs]
    if len(set(paths)) < len(paths):
        raise SandlotError("A run was given twice.")
    depth = 1
    while len({parts[-depth:] for parts in paths}) < len(paths):
        depth += 1
    if depth == 1:
        return [brief(str(run.path.resolve()), run.plan.world) for run in runs]
    return ["/".join(parts[-depth:]) for parts in paths]


def _grouped_by_settings(runs: dict[str, Run]) -> dict[str, list[str]]:
    """The names of runs that differ only in their seed, by a label for each such group."""
    names: dict[str, list[str]] = {}
    for name, run in runs.items():
        key = json.dumps({**run.plan.tree(), "seed": None})
        seeds = [runs[other].plan.setup.seed for other in names.get(key, [])]
        if run.plan.setup.seed in seeds or not run.is_finished:
            key = name  # neither a repeat of a seed nor a part of a run is a new sample
        names.setdefault(key, []).append(name)
    return {_label(*group): group for group in names.values()}


def _label(first: str, *others: str) -> str:
    return f"{first} and {len(others)} more" if others else first


def _results(
    world: World,
    seed: int,
    learned: dict[str, Evaluation],
    scripted: dict[str, Evaluation],
    groups: dict[str, list[str]],
) -> list[Block]:
    rows = [(name, *result.metrics.values()) for name, result in learned.items()]
    for label, group in groups.items():
        if len(group) > 1:
            means = [[it.mean for it in learned[name].metrics.values()] for name in group]
            rows.append(
                (f"{label}, over seeds", *estimates(world.metrics, np.array(means)).values())
            )
    rows += [(name, *result.metrics.values()) for name, result in scripted.items()]
    return [
        Paragraph(
            f"Means and 95% intervals over {world.usual().episodes:,} fresh episodes, each run in "
            "its own settings and with its own seed. The scripted players take the seats of "
            f"{rows[0][0]}, from the same starts (seed {seed}){scripted['random'].against()}."
        ),
        Table(["Player", *(metric.name for metric in world.metrics)], rows),
    ]


def learning_curves(groups: dict[str, list[Run]]) -> list[Block]:
    checkpoints = {label: list(map(_checkpoint, runs)) for label, runs in groups.items()}
    curves = {label: [it.curve for it in group] for label, group in checkpoints.items()}
    metrics = next(iter(groups.values()))[0].plan.world.metrics
    pictures = []
    for metric in (*metrics, Metric("reward", "A seat's reward in an episode")):
        bands = {label: _band(group, metric) for label, group in curves.items()}
        chart = plots.curves(bands, "ticks of training", metric.name)
        pictures.append(Picture(chart, metric.about))
    histories = [it.history for group in checkpoints.values() for it in group]
    counts = (sum(it.cut_short for it in histories), sum(it.episodes for it in histories))
    return [
        Paragraph(
            "While learning, so exploration is included. Bands are 95% intervals: over seeds "
            "where there are several, else over the episodes of each stretch."
        ),
        *map(Paragraph, cut_short_remark(*counts)),
        Gallery(pictures),
    ]


def _checkpoint(run: Run) -> Checkpoint:
    checkpoint = run.checkpoint()
    if checkpoint is None or not checkpoint.curve.episodes:
        raise SandlotError(f"{run} has not trained yet. `{run.command('resume')}` does that.")
    return checkpoint


def _band(curves: list[Curve], metric: Metric) -> plots.Band:
    bands = [_band_over_episodes(curve, metric) for curve in curves]
    if len(bands) == 1:
        return bands[0]
    ticks = np.asarray(min((band.x for band in bands), key=lambda x: np.asarray(x)[-1]))
    means = [np.interp(ticks, np.asarray(band.x), np.asarray(band.mean)) for band in bands]
    return plots.Band(ticks, *band_over_seeds(means, metric.bounds))


def _band_over_episodes(curve: Curve, metric: Metric) -> plots.Band:
    ticks, *moments = curve.moments(metric.name, _POINTS)
    found = [
        estimate_from_moments(int(n), mean, it, metric.bounds) for n, mean, it in zip(*moments)
    ]
    return plots.Band(ticks, *np.transpose(found))


def _settings(groups: dict[str, list[Run]]) -> Table:
    columns = []
    for runs in groups.values():
        setup = runs[0].plan.setup
        flat = {
            f"{table}.{name}": value
            for table in ("world", "learner")
            for name, value in runs[0].plan.tree()[table].items()
        }
        columns.append(
            {
                "seed": ", ".join(str(run.plan.setup.seed) for run in runs),
                "length": f"{setup.ticks:,} ticks"
                if setup.ticks
                else f"{setup.episodes:,} episodes",
                "role": setup.role,
                "other players": ", ".join(
                    brief(name, runs[0].plan.world) for name in setup.others()
                ),
                **flat,
            }
        )
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [(name, *(column.get(name, "") for column in columns)) for name in names]
    return Table(["Setting", *groups], rows)
