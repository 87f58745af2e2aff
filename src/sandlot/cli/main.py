"""The `sandlot` command."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import sandlot
from sandlot.cli import options, printing
from sandlot.cli.options import parse_seats, parse_settings
from sandlot.core.errors import SandlotError

if TYPE_CHECKING:
    from sandlot.lab.pacing import Watcher
    from sandlot.lab.runs import Run

FAILED_CHECK, MISTAKE, INTERRUPTED = 1, 2, 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    try:
        app(prog_name="sandlot")
    except SandlotError as error:
        print(f"sandlot: {error}", file=sys.stderr)
        sys.exit(MISTAKE)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"sandlot: {place}{error.strerror or error}.", file=sys.stderr)
        sys.exit(MISTAKE)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"sandlot {sandlot.__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Multi-agent reinforcement learning in classic worlds. Try: sandlot train keepaway"""


@app.command("list")
def list_all(as_json: options.Json = False) -> None:
    """List the worlds, learners and scripted players."""
    listed = sandlot.catalogue()
    _print_json(listed) if as_json else printing.catalogue(listed)


@app.command()
def describe(
    world: options.World,
    learner: options.Learner = None,
    config: options.Config = None,
    changes: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Show a world's settings, features, actions and metrics."""
    described = sandlot.describe(world, learner, config=config, settings=parse_settings(changes))
    _print_json(described) if as_json else printing.description(described)


@app.command()
def train(
    world: options.World,
    learner: options.Learner = None,
    ticks: Annotated[int | None, Option(help="Begin no episode after this many.")] = None,
    episodes: Annotated[int | None, Option(help="Train for this many instead.")] = None,
    init: Annotated[Path | None, Option(metavar="RUN", help="Start from its policy.")] = None,
    seed: options.Seed = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The default is runs/WORLD-N.")] = None,
    role: options.Role = None,
    vs: options.Vs = None,
    seats: options.Seats = None,
    config: options.Config = None,
    changes: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Train, save the run, and compare it with the scripted players."""
    with _working() as watcher:
        run = sandlot.train(
            world,
            learner,
            ticks=ticks,
            episodes=episodes,
            seed=seed,
            role=role,
            vs=vs,
            seats=parse_seats(seats),
            init=init,
            out=out,
            config=config,
            settings=parse_settings(changes),
            watcher=watcher,
        )
    _sum_up(run, as_json)


@app.command()
def resume(
    run: Annotated[Path, Argument(metavar="RUN")],
    ticks: Annotated[int | None, Option(help="Train for this many more.")] = None,
    as_json: options.Json = False,
) -> None:
    """Finish a stopped run, or train it further."""
    with _working() as watcher:
        resumed = sandlot.resume(run, ticks=ticks, watcher=watcher)
    _sum_up(resumed, as_json)


@app.command("eval")
def evaluate(
    world: options.World,
    player: options.Player,
    episodes: int = 1000,
    seed: options.Seed = None,
    role: options.Role = None,
    vs: options.Vs = None,
    seats: options.Seats = None,
    config: options.Config = None,
    changes: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Judge a player on fresh episodes."""
    with _working() as watcher:
        result = sandlot.evaluate(
            world,
            player,
            episodes=episodes,
            seed=seed,
            role=role,
            vs=vs,
            seats=parse_seats(seats),
            config=config,
            settings=parse_settings(changes),
            watcher=watcher,
        )
    _print_json(result.as_json()) if as_json else printing.evaluation(result)


@app.command()
def verify(
    traces: Annotated[list[Path] | None, Argument(help="The default is a packaged few.")] = None,
    as_json: options.Json = False,
) -> None:
    """Replay recordings of the real engine. Exits with 1 if any differs."""
    with _working() as watcher:
        replays = sandlot.verify(*traces or [], watcher=watcher)
    passed = all(replay.passed for replay in replays)
    if as_json:
        rows = [{**asdict(replay), "passed": replay.passed} for replay in replays]
        _print_json({"passed": passed, "recordings": rows})
    else:
        printing.replays(replays)
    if not passed:
        raise typer.Exit(FAILED_CHECK)


@app.command()
def bench(
    world: Annotated[str | None, Argument(help="The default is every world.")] = None,
    ticks: Annotated[int | None, Option(help="Train for this many, not the default.")] = None,
    as_json: options.Json = False,
) -> None:
    """Measure the speed of learning, late in the default training."""
    with _working() as watcher:
        speeds = sandlot.bench(world, ticks=ticks, watcher=watcher)
    _print_json({it.world: asdict(it) for it in speeds}) if as_json else printing.speeds(speeds)


@contextmanager
def _working() -> Iterator["Watcher"]:
    from sandlot.cli.progress import progress_display

    try:
        with progress_display() as watcher:
            yield watcher
    except KeyboardInterrupt as interrupt:
        print(str(interrupt) or "Stopped.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None


def _sum_up(run: "Run", as_json: bool) -> None:
    from sandlot.lab.evaluation import compare_with_scripted

    curve = run.curve()
    trained = {name: int(curve[name][-1]) for name in ("episodes", "ticks")}
    if not as_json:
        print(f"Saved {run}, after {trained['episodes']:,} episodes ({trained['ticks']:,} ticks).")
    with _working() as watcher:
        results = compare_with_scripted(run, watcher)
    if as_json:
        learned = results.pop("learned").as_json()
        scripted = {name: result.as_json() for name, result in results.items()}
        _print_json({"run": str(run), "trained": trained, **learned, "scripted": scripted})
    else:
        printing.comparison(results)


def _print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
