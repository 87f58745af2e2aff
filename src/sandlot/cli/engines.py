"""The commands that meet the real engines."""

from dataclasses import asdict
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
def verify(
    traces: Annotated[list[Path] | None, Argument(help="The default is a packaged few.")] = None,
    as_json: options.Json = False,
) -> None:
    """Replay recordings of the real engine. Exits with 1 if any differs."""
    with working() as watcher:
        replays = sandlot.verify(*traces or [], watcher=watcher)
    passed = all(replay.passed for replay in replays)
    if as_json:
        rows = [{**asdict(replay), "passed": replay.passed} for replay in replays]
        print_json({"passed": passed, "recordings": rows})
    else:
        printing.replays(replays)
    if not passed:
        raise typer.Exit(FAILED_CHECK)


@app.command()
def export(
    run: Annotated[str, Argument(metavar="RUN")],
    to: Annotated[
        str, Option(metavar="FORMAT", help="robocode, rcssserver, onnx, q.txt or tensorboard.")
    ],
    name: Annotated[str | None, Option(help="Such as Ace; or, for a robot, me.Ace.")] = None,
    version: Annotated[str | None, Option(help="The robot's. The default is 1.0.")] = None,
    team: Annotated[bool, Option("--team", help="A team of robots, not one.")] = False,
    out: Annotated[Path, Option(metavar="DIR")] = Path(),
    trust: options.Trust = None,
) -> None:
    """Write a run's policy as a file that another program loads."""
    path = sandlot.export(run, to, name=name, version=version, team=team, out=out)
    print(f"Wrote {path}.")


@app.command()
def battle(
    robot: Annotated[
        str,
        Argument(
            metavar="ROBOT",
            help="A run, a sample, a jar or JAR:NAME; in soccer, a PLAYER or a start.sh.",
        ),
    ],
    vs: Annotated[list[str], Option(metavar="ROBOT", help="Repeat it for a ladder.")],
    world: Annotated[str, Option(help="tanks or soccer.")] = "tanks",
    rounds: Annotated[int | None, Option(help="In a battle: 100, or in a series 35.")] = None,
    battles: Annotated[int | None, Option(help="A series of so many against each.")] = None,
    team_size: Annotated[int | None, Option(help="The default is the larger side's.")] = None,
    robocode: Annotated[Path | None, Option(metavar="DIR", help="Where it is installed.")] = None,
    matches: Annotated[int | None, Option(help="Of soccer. The default is 10.")] = None,
    server: Annotated[
        Path | None, Option(metavar="FILE", help="rcssserver, if not on PATH.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="For the matches' logs.")] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Such as server.half_time=60.")
    ] = None,
    trust: options.Trust = None,
    as_json: options.Json = False,
) -> None:
    """Fight in the real Robocode, or play matches on a local rcssserver."""
    from sandlot.deploy.robocode.battles import Battle, Ladder  # slow to import

    with working() as watcher:
        result = sandlot.battle(
            robot,
            vs,
            world=world,
            matches=matches,
            server=server,
            out=out,
            settings=parse_settings(changes),
            rounds=rounds,
            battles=battles,
            team_size=team_size,
            robocode=robocode,
            watcher=watcher,
        )
    if as_json:
        print_json(result.as_json())
    elif isinstance(result, Ladder):
        printing.ladder(result)
    elif isinstance(result, Battle):
        printing.battle(result)
    else:
        printing.series(result)


@app.command()
def connect(
    world: Annotated[str, Argument(metavar="WORLD", help="keepaway or soccer.")],
    player: options.Player,
    host: str = "127.0.0.1",
    port: int = 6000,
    coach_port: Annotated[int | None, Option(help="Bring a coach. It is usually 6002.")] = None,
    team_name: Annotated[str | None, Option(metavar="NAME")] = None,
    episodes: Annotated[int | None, Option(help="Of keepaway. The default is 100.")] = None,
    learn: Annotated[bool, Option("--learn", help="Go on learning, into a new run.")] = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="For that run.")] = None,
    seed: options.Seed = None,
    role: options.Role = None,
    config: options.Config = None,
    changes: options.Set = None,
    trust: options.Trust = None,
    as_json: options.Json = False,
) -> None:
    """Join a running rcssserver with a whole side. Ctrl-C ends with the result so far."""
    with working() as watcher:
        visit = sandlot.connect(
            world,
            player,
            host=host,
            port=port,
            coach_port=coach_port,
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
    print_json(visit.as_json()) if as_json else printing.visit(visit)
