"""The commands that compare: studies, sweeps, tournaments, and checks of own code."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import sandlot
from sandlot.cli import options, printing
from sandlot.cli.options import parse_settings
from sandlot.cli.running import FAILED_CHECK, print_json, working

app = typer.Typer()


@app.command()
def reproduce(
    study: Annotated[str, Argument(metavar="STUDY", help="See `sandlot list`.")],
    quick: Annotated[bool, Option("--quick", help="Run it small. That gives no verdict.")] = False,
    seeds: Annotated[int | None, Option(help="The default depends on the study.")] = None,
    scheduler: options.Scheduler = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The default is runs/STUDY.")] = None,
    as_json: options.Json = False,
) -> None:
    """Re-run a paper's experiments on all cores, and judge its claims. Goes on where it stopped."""
    with working() as watcher:
        outcome = sandlot.reproduce(
            study, quick=quick, seeds=seeds, scheduler=scheduler, out=out, watcher=watcher
        )
    print_json(outcome.as_json()) if as_json else printing.outcome(outcome)


@app.command()
def sweep(
    file: Annotated[Path, Argument(metavar="FILE.toml")],
    scheduler: options.Scheduler = None,
    workers: Annotated[int | None, Option(help="Processes. The default is one a core.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The default is runs/FILE.")] = None,
    tensorboard: Annotated[bool, Option("--tensorboard", help="Write its curves too.")] = False,
    as_json: options.Json = False,
) -> None:
    """Train a grid of settings times seeds. Goes on where it stopped. Exits with 1 if any fails."""
    with working() as watcher:
        result = sandlot.sweep(
            file,
            scheduler=scheduler,
            workers=workers,
            out=out,
            tensorboard=tensorboard,
            watcher=watcher,
        )
    print_json(result.as_json()) if as_json else printing.sweep(result)
    if result.failures:
        raise typer.Exit(FAILED_CHECK)


@app.command()
def tournament(
    world: options.World,
    players: Annotated[list[str], Argument(metavar="PLAYER...")],
    episodes: Annotated[int | None, Option(help="For each pair, each way round.")] = None,
    seed: options.Seed = None,
    role: options.Role = None,
    config: options.Config = None,
    changes: options.Set = None,
    trust: options.Trust = None,
    as_json: options.Json = False,
) -> None:
    """Play a round robin. In a cooperative world, that is cross-play between partners."""
    with working() as watcher:
        settings = parse_settings(changes)
        result = sandlot.tournament(
            world,
            players,
            episodes=episodes,
            seed=seed,
            role=role,
            config=config,
            settings=settings,
            watcher=watcher,
        )
    print_json(result.as_json()) if as_json else printing.tournament(result)


@app.command()
def check(
    subject: Annotated[str, Argument(metavar="module:Class", help="A world, player or learner.")],
    world: Annotated[str, Option(help="Where to try a player or a learner.")] = "keepaway",
    changes: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Run the conformance suite on your own code. Exits with 1 if a check fails."""
    with working() as watcher:
        result = sandlot.check(subject, world, settings=parse_settings(changes), watcher=watcher)
    print_json({"passed": result.passed, "faults": dict(result.results)}) if as_json else print(
        result
    )
    if not result.passed:
        raise typer.Exit(FAILED_CHECK)
