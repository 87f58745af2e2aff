"""Battles in the real Robocode, headless."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sandlot.deploy.robocode.entrants import Entrant, line_up
from sandlot.deploy.robocode.installation import Java, find_java, find_robocode
from sandlot.deploy.robocode.referee import refereeing
from sandlot.errors import SandlotError, checked_count
from sandlot.evaluation.evaluation import Evaluation, estimates
from sandlot.files.own_code import as_path
from sandlot.files.whole import PathLike
from sandlot.runtime.pacing import Progress, Watcher, unwatched
from sandlot.worlds.tanks.world import Tanks

MOST_ROUNDS = 100_000


@dataclass(frozen=True)
class Battle(Evaluation):
    """The metrics are the first robot's, as the world `tanks` defines them."""

    engine: str
    skipped_turns: int
    """Turns that Robocode took from any robot for being slow, as on a busy machine."""
    team_sizes: tuple[int, int]

    def sides(self) -> str:
        """To put in a sentence. A duel needs no mention."""
        return "" if self.team_sizes == (1, 1) else ", {} against {}".format(*self.team_sizes)

    def as_json(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("engine", "skipped_turns", "team_sizes")}
        return {**super().as_json(), **own}


def battle(
    robot: PathLike,
    vs: PathLike,
    *,
    rounds: int = 100,
    team_size: int | None = None,
    robocode: PathLike | None = None,
    watcher: Watcher = unwatched,
) -> Battle:
    """Each of the two is a sample robot's name, a run, a jar, or `file.jar:package.Robot`.

    Samples and runs fight in teams of `team_size`: by default, the largest that either one has.
    If a robot crashes, is disabled for misbehaving or cannot be loaded, there is no result.
    """
    rounds = checked_count("rounds", rounds, 1, MOST_ROUNDS)
    sides = line_up([it if isinstance(it, str) else as_path(it) for it in (robot, vs)], team_size)
    installation, java = find_robocode(robocode), find_java()
    rows, engine, warnings = list[list[float]](), "Robocode", list[str]()
    with refereeing(java, installation, rounds, sides) as lines:
        for word, rest in lines:
            if word == "round":
                rows.append([float(number) for number in rest.split()])
                watcher(Progress("Battling", len(rows) / rounds, f"{len(rows):,} rounds"))
            elif word == "version":
                engine = f"Robocode {rest}"
            elif word == "unloaded":
                raise _unloaded(sides[int(rest)], warnings)
            elif word == "fault":
                side, number, fault = rest.split(" ", 2)
                raise SandlotError(
                    f"{sides[int(side)].given} broke down in round {number}, so the battle "
                    f"has no result. {fault.rstrip('.')}."
                )
            else:
                warnings.append(rest)
    if len(rows) < rounds:
        raise _stopped(engine, java, len(rows), rounds, warnings)
    standing, rival_standing, ours, theirs, turns, skipped = np.transpose(rows)
    share = np.divide(ours, ours + theirs, out=np.full(rounds, 0.5), where=ours + theirs > 0.0)
    samples = np.column_stack([standing > rival_standing, share, turns, ours])
    metrics, sizes = estimates(Tanks.metrics, samples), (sides[0].size, sides[1].size)
    return Battle(rounds, int(turns.sum()), metrics, engine, int(skipped.sum()), sizes)


def _unloaded(side: Entrant, warnings: list[str]) -> SandlotError:
    what = side.listed if side.size == 1 else f"every member of {side.listed}"
    said = "".join(f" {it.rstrip('.')}." for it in list(dict.fromkeys(warnings))[:3])
    return SandlotError(
        f"Robocode cannot load {what}, from {side.given}.{said} Is a class missing, or compiled "
        "for a newer Java than the one on the PATH?"
    )


def _stopped(
    engine: str, java: Java, played: int, rounds: int, warnings: list[str]
) -> SandlotError:
    if java.lacks_security_manager and not played:
        return SandlotError(
            f"Java {java.version} is too new for {engine}, which could not start: Java 24 dropped "
            "the security manager. Put a Java from 8 to 23 first on the PATH, or name Robocode "
            "1.11.1 or later with --robocode."
        )
    said = " ".join(warnings[-3:]) or "It gave no reason."
    return SandlotError(f"Robocode stopped after {played} of {rounds} rounds. {said}")
