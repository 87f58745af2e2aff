"""`sandlot connect`: a side joins a server, plays, and may go on learning."""

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from sandlot.core.player import Learner
from sandlot.deploy.rcssserver.coach import coach
from sandlot.deploy.rcssserver.connections import (
    HOST,
    PORT,
    Connections,
    ServerLostError,
    checked_team_name,
)
from sandlot.deploy.rcssserver.settings import arrange_visit
from sandlot.deploy.rcssserver.visitor import Visit, Visitor
from sandlot.errors import SandlotError, checked_count
from sandlot.evaluation.evaluation import MOST_EPISODES, Match
from sandlot.files.whole import PathLike
from sandlot.learners.deep.ppo.settings import PPO
from sandlot.runs.plan import Plan
from sandlot.runs.run import load, refuse_taken
from sandlot.runs.sources import Source, source_of
from sandlot.runtime.pacing import Watcher, unwatched
from sandlot.training.session import Session

EPISODES = 100


def connect(
    world: str,
    player: PathLike,
    *,
    host: str = HOST,
    port: int = PORT,
    coach_port: int | None = None,
    team_name: str | None = None,
    episodes: int | None = None,
    learn: bool = False,
    out: PathLike | None = None,
    watcher: Watcher = unwatched,
    **options: Any,
) -> Visit:
    """Play one match of soccer, or `episodes` of keepaway. `options` are as for `evaluate`.

    With `learn`, `player` is a run, and what it becomes is saved in `out` or under `runs/`.
    With a `coach_port`, a soccer team has a coach.
    """
    if world not in ("keepaway", "soccer"):
        raise SandlotError(f"An rcssserver plays keepaway or soccer, not {world}.")
    if world == "soccer" and episodes not in (None, 1):
        raise SandlotError("A server plays one match. --episodes is for keepaway.")
    if coach_port is not None and world != "soccer":
        raise SandlotError("--coach-port is for soccer.")
    if out is not None and not learn:
        raise SandlotError("--out is where --learn saves its run. Give both, or neither.")
    wanted = 1 if world == "soccer" else EPISODES if episodes is None else episodes
    wanted = checked_count("episodes", wanted, 1, MOST_EPISODES)
    port = checked_count("port", port, 1, 65_535)
    match, given = arrange_visit(world, player, learn, options)
    team = team_name or (f"{match.setup.role}s" if world == "keepaway" else "Sandlot")
    checked_team_name(team)
    if coach_port is not None:
        checked_count("coach_port", coach_port, 1, 65_535)
    session = _learning(match, wanted, out) if learn else None
    visitor = Visitor(match, session.seating if session else match.seating(), team, session, out)
    with visitor, Connections(host, port) as server:
        visitor.join(server)
        if coach_port is not None:
            bench = server.enter_context(Connections(host, coach_port))
            bench.join_as_coach(team)
            threading.Thread(target=coach, args=(bench, len(server.players)), daemon=True).start()
        if "world.size" in given:
            visitor.region = match.world.model_dump()["size"]
        try:
            visitor.play(server, wanted, watcher)
        except ServerLostError as error:
            visitor.save()
            kept = f" What was learned is saved in {visitor.run}." if visitor.run else ""
            raise ServerLostError(f"{error} {visitor.standing()}.{kept}") from None
        finally:
            visitor.save()
    return replace(visitor.visit(), notes=match._replace(notes=()).caveats())


def _learning(match: Match, episodes: int, out: PathLike | None) -> Session:
    if source_of(match.player, match.world) != Source.RUN:
        raise SandlotError(f"--learn needs a run to start from, and {match.player} is none.")
    if out is not None:
        refuse_taken(Path(out))
    setup = match.setup.changed({"episodes": episodes, "init": str(Path(match.player).resolve())})
    return Session(
        Plan(match.world, _learner_of(match), setup),
        in_loop=True,
    )


def _learner_of(match: Match) -> Learner:
    """A client knows neither the true state nor what its whole team has earned."""
    learner = load(match.player, match.world.name).plan.learner.continued()
    if not isinstance(learner, PPO):
        return learner
    is_central = learner.central_critic and not match.world.global_features()
    return learner.changed({"central_critic": is_central, "team_reward": False})
