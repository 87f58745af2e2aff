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
    """List the worlds, learners, scripted players and studies."""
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
    init: Annotated[
        Path | None, Option(metavar="RUN", help="Start from it, or from a q.txt.")
    ] = None,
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
            report=False,
            watcher=watcher,
        )
    _sum_up(run, as_json)


@app.command()
def resume(
    run: Annotated[Path, Argument(metavar="RUN")],
    ticks: Annotated[int | None, Option(help="Make the run this much longer.")] = None,
    as_json: options.Json = False,
) -> None:
    """Finish a stopped run, or train it further."""
    with _working() as watcher:
        resumed = sandlot.resume(run, ticks=ticks, report=False, watcher=watcher)
    _sum_up(resumed, as_json)


@app.command("eval")
def evaluate(
    world: options.World,
    player: options.Player,
    episodes: Annotated[int | None, Option(help="The default is 1,000; in soccer, 100.")] = None,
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
def watch(
    world: options.World,
    player: options.Player,
    out: Annotated[Path, Option(metavar="FILE", help="A .html, .gif or .rcg.")] = Path(
        "replay.html"
    ),
    ticks: Annotated[int | None, Option(help="Stop a longer episode here.")] = None,
    seed: options.Seed = None,
    role: options.Role = None,
    vs: options.Vs = None,
    seats: options.Seats = None,
    config: options.Config = None,
    changes: options.Set = None,
) -> None:
    """Write a replay of one episode."""
    with _working():
        film = sandlot.watch(
            world,
            player,
            out=out,
            ticks=ticks,
            seed=seed,
            role=role,
            vs=vs,
            seats=parse_seats(seats),
            config=config,
            settings=parse_settings(changes),
        )
    print(f"Wrote {out}. {film.footage.ending}")


@app.command()
def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...")],
    out: Annotated[Path | None, Option(metavar="FILE.html")] = None,
    as_json: options.Json = False,
) -> None:
    """Write one page on runs of one world, with curves, tables and a replay."""
    with _working() as watcher:
        written = sandlot.report(*runs, out=out, watcher=watcher)
    if as_json:
        results = {name: result.as_json() for name, result in written.learned.items()}
        _print_json({"report": str(written.path), "runs": results})
    else:
        print(f"Wrote {written.path}.")


@app.command()
def reproduce(
    study: Annotated[str, Argument(metavar="STUDY", help="See `sandlot list`.")],
    quick: Annotated[bool, Option("--quick", help="Run it small. That gives no verdict.")] = False,
    seeds: Annotated[int | None, Option(help="The default depends on the study.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The default is runs/STUDY.")] = None,
    as_json: options.Json = False,
) -> None:
    """Re-run a paper's experiments on all cores, and judge its claims. Goes on where it stopped."""
    with _working() as watcher:
        outcome = sandlot.reproduce(study, quick=quick, seeds=seeds, out=out, watcher=watcher)
    _print_json(outcome.as_json()) if as_json else printing.outcome(outcome)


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
    """Measure speed: late in the default training, and of the world alone."""
    with _working() as watcher:
        speeds = sandlot.bench(world, ticks=ticks, watcher=watcher)
    _print_json({it.world: asdict(it) for it in speeds}) if as_json else printing.speeds(speeds)


@app.command()
def export(
    run: Annotated[Path, Argument(metavar="RUN")],
    to: Annotated[str, Option(metavar="FORMAT", help="robocode for tanks, or q.txt for a table.")],
    name: Annotated[str | None, Option(help="Such as Ace or me.Ace.")] = None,
    team: Annotated[bool, Option("--team", help="A team of robots, not one.")] = False,
    out: Annotated[Path, Option(metavar="DIR")] = Path(),
) -> None:
    """Write a run's policy as a file that another program loads."""
    print(f"Wrote {sandlot.export(run, to, name=name, team=team, out=out)}.")


@app.command()
def battle(
    robot: Annotated[str, Argument(metavar="ROBOT", help="A run, a jar or a sample's name.")],
    vs: Annotated[str, Option(metavar="ROBOT")],
    rounds: int = 100,
    team_size: Annotated[int | None, Option(help="The default is the larger side's.")] = None,
    robocode: Annotated[Path | None, Option(metavar="DIR", help="Where it is installed.")] = None,
    as_json: options.Json = False,
) -> None:
    """Fight in the real Robocode, headless."""
    with _working() as watcher:
        result = sandlot.battle(
            robot, vs, rounds=rounds, team_size=team_size, robocode=robocode, watcher=watcher
        )
    _print_json(result.as_json()) if as_json else printing.battle(result)


@app.command()
def connect(
    world: Annotated[str, Argument(metavar="WORLD", help="keepaway or soccer.")],
    player: options.Player,
    host: str = "127.0.0.1",
    port: int = 6000,
    team_name: Annotated[str | None, Option(metavar="NAME")] = None,
    episodes: Annotated[int | None, Option(help="Of keepaway. The default is 100.")] = None,
    learn: Annotated[bool, Option("--learn", help="Go on learning, into a new run.")] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="For that run.")] = None,
    seed: options.Seed = None,
    role: options.Role = None,
    config: options.Config = None,
    changes: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Join a running rcssserver with a whole side. Ctrl-C ends with the result so far."""
    with _working() as watcher:
        visit = sandlot.connect(
            world,
            player,
            host=host,
            port=port,
            team_name=team_name,
            episodes=episodes,
            learn=learn,
            out=out,
            seed=seed,
            role=role,
            config=config,
            settings=parse_settings(changes),
            watcher=watcher,
        )
    _print_json(visit.as_json()) if as_json else printing.visit(visit)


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
    curve = run.curve()
    trained = {name: int(curve[name][-1]) for name in ("episodes", "ticks")}
    if not as_json:
        print(f"Saved {run}, after {trained['episodes']:,} episodes ({trained['ticks']:,} ticks).")
    with _working() as watcher:
        written = sandlot.report(run, watcher=watcher)
    (learned,) = written.learned.values()
    if as_json:
        scripted = {name: result.as_json() for name, result in written.scripted.items()}
        _print_json(
            {"run": str(run), "trained": trained, **learned.as_json(), "scripted": scripted}
        )
    else:
        printing.comparison({"learned": learned, **written.scripted})
        print(f"Curves and a replay: {written.path}")


def _print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
