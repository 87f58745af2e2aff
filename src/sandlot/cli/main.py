"""The `sandlot` command."""

import atexit
import gc
import sys
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import sandlot
from sandlot.cli import engines, options, printing, research
from sandlot.cli.options import parse_seats, parse_settings
from sandlot.cli.running import MISTAKE, print_json, working
from sandlot.errors import SandlotError

if TYPE_CHECKING:
    from sandlot.runs.run import Run

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    # Numba and PyTorch make so many objects that collecting them is a tenth of a short command.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="sandlot")
    except SandlotError as error:
        print(f"sandlot: {error}", file=sys.stderr)
        sys.exit(MISTAKE)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"sandlot: {place}{error.strerror or error}.", file=sys.stderr)
        sys.exit(MISTAKE)
    except Exception as error:
        from sandlot.files.own_code import own_line, where_raised

        if not own_line(error):
            raise
        print(f"sandlot: {where_raised(error)}", file=sys.stderr)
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
    print_json(listed) if as_json else printing.catalogue(listed)


@app.command()
def describe(
    world: options.World,
    learner: options.Learner = None,
    config: options.Config = None,
    changes: options.Set = None,
    trust: options.Trust = None,
    as_json: options.Json = False,
) -> None:
    """Show a world's settings, features, actions and metrics."""
    described = sandlot.describe(world, learner, config=config, settings=parse_settings(changes))
    print_json(described) if as_json else printing.description(described)


@app.command()
def train(
    world: options.World,
    learner: options.Learner = None,
    ticks: Annotated[int | None, Option(help="Begin no episode after this many.")] = None,
    episodes: Annotated[int | None, Option(help="Train for this many instead.")] = None,
    init: Annotated[
        Path | None, Option(metavar="RUN", help="Start from it, or from a q.txt.")
    ] = None,
    recipe: Annotated[
        str | None, Option(metavar="NAME|FILE.toml", help="Train in these stages.")
    ] = None,
    seed: options.Seed = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The default is runs/WORLD-N.")] = None,
    role: options.Role = None,
    vs: options.Vs = None,
    seats: options.Seats = None,
    config: options.Config = None,
    changes: options.Set = None,
    trust: options.Trust = None,
    as_json: options.Json = False,
) -> None:
    """Train, save the run, and compare it with the scripted players."""
    with working() as watcher:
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
            recipe=recipe,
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
    trust: options.Trust = None,
    as_json: options.Json = False,
) -> None:
    """Finish a stopped run, or train it further."""
    with working() as watcher:
        resumed = sandlot.resume(run, ticks=ticks, report=False, watcher=watcher)
    _sum_up(resumed, as_json)


@app.command("eval")
def evaluate(
    world: options.World,
    player: options.Player,
    episodes: Annotated[int | None, Option(help="The default is 1,000; in soccer, 100.")] = None,
    per_episode: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Also write a row for each episode.")
    ] = None,
    seed: options.Seed = None,
    role: options.Role = None,
    vs: options.Vs = None,
    seats: options.Seats = None,
    config: options.Config = None,
    changes: options.Set = None,
    trust: options.Trust = None,
    as_json: options.Json = False,
) -> None:
    """Judge a player on fresh episodes."""
    began = time.perf_counter()
    with working() as watcher:
        result = sandlot.evaluate(
            world,
            player,
            per_episode=per_episode,
            episodes=episodes,
            seed=seed,
            role=role,
            vs=vs,
            seats=parse_seats(seats),
            config=config,
            settings=parse_settings(changes),
            watcher=watcher,
        )
    if as_json:
        print_json({**result.as_json(), "wall_seconds": round(time.perf_counter() - began, 3)})
    else:
        printing.evaluation(result)


@app.command()
def watch(
    world: Annotated[str, Argument(metavar="WORLD", help="As for eval; or a match's .rcg log.")],
    player: Annotated[str | None, Argument(metavar="PLAYER", help="As for eval.")] = None,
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
    trust: options.Trust = None,
) -> None:
    """Write a replay of one episode, or of a logged match."""
    with working():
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
    printing.lines([*film.caveats(), f"Wrote {out}. {film.footage.ending}"])


@app.command()
def report(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Or matches' .rcg logs.")],
    out: Annotated[Path | None, Option(metavar="FILE.html")] = None,
    trust: options.Trust = None,
    as_json: options.Json = False,
) -> None:
    """Write one page on runs of one world, with curves, tables and a replay."""
    with working() as watcher:
        written = sandlot.report(*runs, out=out, watcher=watcher)
    if as_json:
        print_json(written.as_json())
    else:
        printing.lines([*written.remarks, f"Wrote {written.path}."])


@app.command()
def bench(
    world: Annotated[str | None, Argument(help="The default is every world.")] = None,
    ticks: Annotated[int | None, Option(help="Train for this many, not the default.")] = None,
    as_json: options.Json = False,
) -> None:
    """Measure speed: late in the default training, and of the world alone."""
    with working() as watcher:
        speeds = sandlot.bench(world, ticks=ticks, watcher=watcher)
    print_json({it.world: asdict(it) for it in speeds}) if as_json else printing.speeds(speeds)


app.add_typer(research.app)
app.add_typer(engines.app)


def _sum_up(run: "Run", as_json: bool) -> None:
    from sandlot.reports.run_report import report_on_runs

    curve = run.curve()
    trained = {name: int(curve[name][-1]) for name in ("episodes", "ticks")}
    if not as_json:
        episodes = printing.counted(trained["episodes"], "episode")
        print(f"Saved {run}, after {episodes} ({trained['ticks']:,} ticks).")
    with working() as watcher:
        written = report_on_runs([run], None, watcher)
    (learned,) = written.learned.values()
    if as_json:
        scripted = {name: result.as_json() for name, result in written.scripted.items()}
        about = {"run": str(run), "seed": run.plan.setup.seed, "trained": trained}
        print_json({**about, **learned.as_json(), "notes": written.remarks, "scripted": scripted})
    else:
        printing.comparison({"learned": learned, **written.scripted}, run.plan.setup.seed)
        printing.lines(written.remarks)
        print(f"Curves and a replay: {written.path}")
