"""The report on one run, or on several."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sandlot.core.errors import SandlotError
from sandlot.core.world import World
from sandlot.lab.curve import Curve
from sandlot.lab.evaluation import Evaluation, baselines, judge, own_match
from sandlot.lab.files import PathLike, write_whole
from sandlot.lab.pacing import Watcher, unwatched
from sandlot.lab.runs import REPORT, Run, load
from sandlot.lab.statistics import band_over_seeds, estimate_mean
from sandlot.lab.watching import REPORT_TICKS, footage_of
from sandlot.views import plots
from sandlot.views.pages import Block, Gallery, Heading, Page, Paragraph, Picture, Table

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

    def _repr_html_(self) -> str:
        return self.page._repr_html_()


def report(*runs: PathLike, out: PathLike | None = None, watcher: Watcher = unwatched) -> Report:
    """Write one page on `runs`: to `out`, else into the one run's folder, else to report.html."""
    opened = [load(run) for run in runs]
    worlds = sorted({run.plan.world.name for run in opened})
    if len(worlds) != 1:
        raise SandlotError(f"A report takes runs of one world, and was given {worlds}.")
    path = Path(out or (Path(runs[0], REPORT) if len(runs) == 1 else REPORT))
    if path.suffix.lower() != ".html":
        raise SandlotError(f"Cannot write {path}: its name must end in .html.")
    names = _names(opened)
    named = dict(zip(names, opened))
    groups = _grouped_by_settings(named)
    learning = learning_curves(
        {label: [named[name] for name in group] for label, group in groups.items()}
    )
    learned = {name: judge(own_match(run), watcher=watcher) for name, run in named.items()}
    scripted = baselines(opened[0], watcher)
    blocks = [
        Heading("Results"),
        *_results(opened[0].plan.world, learned, scripted, groups),
        Heading("Learning"),
        *learning,
        Heading(f"An episode of {names[0]}"),
        footage_of(own_match(opened[0]), REPORT_TICKS),
        Heading("Settings"),
        _settings({label: [named[name] for name in group] for label, group in groups.items()}),
    ]
    page = Page(f"{worlds[0]}: {_label(*names)}", blocks)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, page.html())
    return Report(path, page, learned, scripted)


def _names(runs: Sequence[Run]) -> list[str]:
    """The folders' names, with as many parents as it takes to tell them apart."""
    paths = [run.path.resolve().parts for run in runs]
    if len(set(paths)) < len(paths):
        raise SandlotError("A run was given twice.")
    depth = 1
    while len({parts[-depth:] for parts in paths}) < len(paths):
        depth += 1
    return ["/".join(parts[-depth:]) for parts in paths]


def _grouped_by_settings(runs: dict[str, Run]) -> dict[str, list[str]]:
    """The names of runs that differ only in their seed, by a label for each such group."""
    names: dict[str, list[str]] = {}
    for name, run in runs.items():
        key = json.dumps({**run.plan.tree(), "seed": None})
        if any(runs[other].plan.terms.seed == run.plan.terms.seed for other in names.get(key, [])):
            key = name  # a repeat of a seed is no new sample
        names.setdefault(key, []).append(name)
    return {_label(*group): group for group in names.values()}


def _label(first: str, *others: str) -> str:
    return f"{first} and {len(others)} more" if others else first


def _results(
    world: World,
    learned: dict[str, Evaluation],
    scripted: dict[str, Evaluation],
    groups: dict[str, list[str]],
) -> list[Block]:
    rows = [(name, *result.metrics.values()) for name, result in learned.items()]
    for label, group in groups.items():
        if len(group) > 1:
            means = [[it.mean for it in learned[name].metrics.values()] for name in group]
            rows.append((f"{label}, over seeds", *map(estimate_mean, np.transpose(means))))
    rows += [(name, *result.metrics.values()) for name, result in scripted.items()]
    return [
        Paragraph(
            f"Means and 95% intervals over {world.default_episodes:,} fresh episodes, each run in "
            f"its own settings. The scripted players take the seats of {rows[0][0]}, from the same "
            f"starts{scripted['random'].against()}."
        ),
        Table(["Player", *(metric.name for metric in world.metrics)], rows),
    ]


def learning_curves(groups: dict[str, list[Run]]) -> list[Block]:
    curves = {label: [_curve(run) for run in runs] for label, runs in groups.items()}
    metrics = next(iter(groups.values()))[0].plan.world.metrics
    captions = {it.name: it.about for it in metrics} | {"reward": "A seat's reward in an episode"}
    pictures = []
    for name, caption in captions.items():
        bands = {label: _band(group, name) for label, group in curves.items()}
        pictures.append(Picture(plots.curves(bands, "ticks of training", name), caption))
    return [
        Paragraph(
            "While learning, so exploration is included. Bands are 95% intervals: over seeds "
            "where there are several, else over the episodes of each stretch."
        ),
        Gallery(pictures),
    ]


def _curve(run: Run) -> Curve:
    checkpoint = run.checkpoint()
    if checkpoint is None or not checkpoint.curve.episodes:
        raise SandlotError(f"{run} has not trained yet. `sandlot resume {run}` does that.")
    return checkpoint.curve


def _band(curves: list[Curve], name: str) -> plots.Band:
    bands = [plots.Band(*curve.band(name, _POINTS)) for curve in curves]
    if len(bands) == 1:
        return bands[0]
    ticks = np.asarray(min((band.x for band in bands), key=lambda x: np.asarray(x)[-1]))
    means = [np.interp(ticks, np.asarray(band.x), np.asarray(band.mean)) for band in bands]
    return plots.Band(ticks, *band_over_seeds(means))


def _settings(groups: dict[str, list[Run]]) -> Table:
    columns = []
    for runs in groups.values():
        terms = runs[0].plan.terms
        flat = {
            f"{table}.{name}": value
            for table in ("world", "learner")
            for name, value in runs[0].plan.tree()[table].items()
        }
        others = [*terms.vs, *terms.seats.values()]
        columns.append(
            {
                "seed": ", ".join(str(run.plan.terms.seed) for run in runs),
                "length": f"{terms.ticks:,} ticks"
                if terms.ticks
                else f"{terms.episodes:,} episodes",
                "role": terms.role,
                "other players": ", ".join(Path(name).name for name in others),
                **flat,
            }
        )
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [(name, *(column.get(name, "") for column in columns)) for name in names]
    return Table(["Setting", *groups], rows)
