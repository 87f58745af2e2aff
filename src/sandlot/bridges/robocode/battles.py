"""Battles in the real Robocode, headless, in a folder of their own."""

import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sandlot.bridges.robocode.installation import Installation, find_robocode, java_command
from sandlot.bridges.robocode.jars import FULL_TEAM, JAVA, pack, team_file
from sandlot.core.errors import SandlotError, checked_count, unknown
from sandlot.engines.robocode.samples import CLASS_NAMES
from sandlot.lab.evaluation import Evaluation, estimates
from sandlot.lab.files import PathLike
from sandlot.lab.pacing import Progress, Watcher, unwatched
from sandlot.lab.runs import load
from sandlot.worlds.tanks.world import Tanks

MOST_ROUNDS = 100_000
_SAMPLES = {name.lower(): f"sample.{name}" for name in CLASS_NAMES}
_NANOSECONDS_A_TURN = 10_000_000
"""The limit is wall time. More would spare a busy machine's turns, but lengthen its stalls."""


@dataclass(frozen=True)
class Battle(Evaluation):
    """The metrics are the first robot's, as the world `tanks` defines them."""

    engine: str
    skipped_turns: int
    """Turns that Robocode took from any robot for being slow, as on a busy machine."""

    def as_json(self) -> dict[str, Any]:
        return {**super().as_json(), "engine": self.engine, "skipped_turns": self.skipped_turns}


def battle(
    robot: PathLike,
    vs: PathLike,
    *,
    rounds: int = 100,
    team_size: int | None = None,
    robocode: PathLike | None = None,
    watcher: Watcher = unwatched,
) -> Battle:
    """Each of the two is a sample robot's name, a run or a jar.

    Samples and runs fight in teams of `team_size`: by default, the largest that either one has.
    """
    rounds = checked_count("rounds", rounds, 1, MOST_ROUNDS)
    rivals = [os.fspath(robot), os.fspath(vs)]
    own_size = max(map(_team_size, rivals))
    size = own_size if team_size is None else checked_count("team_size", team_size, 1, FULL_TEAM)
    installation = find_robocode(robocode)
    with tempfile.TemporaryDirectory(prefix="sandlot-", ignore_cleanup_errors=True) as folder:
        home = Path(folder)
        _furnish(home, installation)
        names = [_enter(home, it, label, size) for it, label in zip(rivals, ("Blue", "Red"))]
        rows, engine, remarks = [], "", []
        for word, rest in _referee(home, installation, rounds, names):
            if word == "round":
                rows.append([float(number) for number in rest.split()])
                watcher(Progress("Battling", len(rows) / rounds, f"{len(rows):,} rounds"))
            elif word == "version":
                engine = f"Robocode {rest}"
            else:
                remarks.append(rest)
    if len(rows) < rounds:
        said = " ".join(remarks[-3:]) or "It gave no reason. Robocode 1.9 needs Java 8 to 23."
        raise SandlotError(f"Robocode stopped after {len(rows)} of {rounds} rounds. {said}")
    standing, rival_standing, ours, theirs, turns, skipped = np.transpose(rows)
    share = np.divide(ours, ours + theirs, out=np.full(rounds, 0.5), where=ours + theirs > 0.0)
    samples = np.column_stack([standing > rival_standing, share, turns, ours])
    metrics = estimates(Tanks.metrics, samples)
    return Battle(rounds, int(turns.sum()), metrics, engine, int(skipped.sum()))


def _team_size(name: str) -> int:
    if name in _SAMPLES:
        return 1
    if name.lower().endswith(".jar"):
        return _jar_contents(name)[1]
    if not Path(name).exists() and len(Path(name).parts) == 1:
        raise unknown("run folder, jar or sample robot", name, _SAMPLES)
    return int(getattr(load(name).plan.world, "team_size", 1))


def _jar_contents(path: str) -> tuple[str, int]:
    """The name of the team or else the robot that the jar holds, and how many tanks that is."""
    try:
        with zipfile.ZipFile(path) as jar:
            for suffix, key in ((".team", "team"), (".properties", "robot")):
                for name in (it for it in jar.namelist() if it.endswith(suffix)):
                    text = jar.read(name).decode("latin-1")
                    fields = dict(re.findall(rf"^{key}\.(\w+) *= *(.*?)\s*$", text, re.MULTILINE))
                    if fields.keys() & {"members", "classname"}:
                        listed = name.removesuffix(suffix).replace("/", ".")
                        size = fields.get("members", "").count(",") + 1
                        return f"{listed} {fields.get('version', '')}".strip(), size
    except zipfile.BadZipFile:
        raise SandlotError(f"{path} is damaged, or is no jar.") from None
    except OSError as error:
        raise SandlotError(f"Cannot read {path}: {error.strerror}.") from None
    raise SandlotError(f"{path} holds no Robocode robot or team.")


def _furnish(home: Path, installation: Installation) -> None:
    (home / "robots").mkdir()
    if (installation.robots / "sample").is_dir():
        shutil.copytree(installation.robots / "sample", home / "robots" / "sample")
    (home / "config").mkdir()
    settings = f"robocode.cpu.constant={_NANOSECONDS_A_TURN}\n"
    (home / "config" / "robocode.properties").write_text(settings, "ascii")


def _enter(home: Path, name: str, label: str, size: int) -> str:
    """Put the robot where Robocode looks, and return what Robocode calls it."""
    robots = home / "robots"
    if name in _SAMPLES and size == 1:
        return _SAMPLES[name]
    if name in _SAMPLES:
        (robots / "sample" / f"{label}.team").write_bytes(team_file([_SAMPLES[name]] * size))
        return f"sample.{label} 1.0"
    if name.lower().endswith(".jar"):
        listed, content = _jar_contents(name)[0], Path(name).read_bytes()
    else:
        listed, content = pack(load(name), label, size)
    path = robots / f"{re.sub(r'[^A-Za-z0-9.]', '_', listed)}.jar"
    if path.exists() and path.read_bytes() != content:
        raise SandlotError(f"Both jars hold a {listed}. Export one of them under another --name.")
    path.write_bytes(content)
    return listed


def _referee(
    home: Path, installation: Installation, rounds: int, names: list[str]
) -> Iterator[tuple[str, str]]:
    """What `Referee.java` says, line by line."""
    classes = os.pathsep.join([str(installation.library), str(JAVA)])
    command = [*java_command(), f"-DWORKINGDIRECTORY={home}", "-cp", classes, "sandlot.Referee"]
    output: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        [*command, str(home), str(rounds), *names], cwd=home, text=True, errors="replace", **output
    ) as java:
        try:
            for line in java.stdout or ():
                if said := re.match(r"sandlot (\w+) (.*)|(Exception|Error).*", line):
                    yield said[1] or "error", said[2] or said[0]
        finally:
            java.kill()
