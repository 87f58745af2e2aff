"""One battle in the real Robocode, and the reasons for which it may have no result."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from sandlot.deploy.robocode.entrants import Entrant
from sandlot.deploy.robocode.installation import Installation, Java
from sandlot.deploy.robocode.referee import refereeing
from sandlot.errors import SandlotError
from sandlot.jit.records import Doubles


class Fight(NamedTuple):
    engine: str
    turns: Doubles
    """[round]. Like the next five, until the round was decided."""
    alive: Doubles
    """[side, round], like the next four."""
    scores: Doubles
    shots: Doubles
    hits: Doubles
    skipped: Doubles
    totals: Doubles
    """[side]: the scores in Robocode's own table, which the RoboRumble goes by."""

    @property
    def wins(self) -> Doubles:
        """[round]: 1 if only the first side survived."""
        return np.asarray(self.alive[0] > self.alive[1], float)


def fight(
    java: Java,
    installation: Installation,
    rounds: int,
    sides: Sequence[Entrant],
    on_round: Callable[[], None],
) -> Fight:
    """It has a process and a folder of its own, so no robot remembers an earlier one."""
    rows, totals, engine, warnings = list[Doubles](), None, "Robocode", list[str]()
    with refereeing(java, installation, rounds, sides) as lines:
        for word, rest in lines:
            if word == "round":
                rows.append(np.array(rest.split(), float))
                on_round()
            elif word == "totals":
                totals = np.array(rest.split(), float)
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
    if len(rows) < rounds or totals is None:
        raise _stopped(engine, java, len(rows), rounds, warnings)
    columns = np.transpose(rows)
    alive, scores, shots, hits, skipped = columns[1:].reshape(-1, 2, rounds)
    return Fight(engine, columns[0], alive, scores, shots, hits, skipped, totals)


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
