"""The two sides of a battle: what each name stands for, and the files that Robocode needs."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sandlot.deploy.robocode.jars import FULL_TEAM, pack, pack_script, team_file
from sandlot.engines.robocode.samples import CLASS_NAMES
from sandlot.errors import SandlotError, checked_count, unknown
from sandlot.runs.run import load
from sandlot.runs.sources import BEST, Source, source_of
from sandlot.worlds.tanks.world import Tanks

_SAMPLES = {name.lower(): f"sample.{name}" for name in CLASS_NAMES}
_SCRIPT = "hand-coded"
_JAR = re.compile(r"(.*\.jar)(?::([^/\\]*))?", re.IGNORECASE | re.DOTALL)


class Entrant(NamedTuple):
    given: str
    """As the user named it."""
    listed: str
    """As Robocode does."""
    size: int
    file: tuple[str, bytes] | None
    """To put in Robocode's `robots` folder."""


class _Listing(NamedTuple):
    """A robot or a team in a jar. Names have their version, if they have one, after a space."""

    name: str
    members: tuple[str, ...]


def line_up(names: Sequence[str], team_size: int | None) -> list[Entrant]:
    """A jar's side has the size that it was packed with, and the others have `team_size`."""
    own_sizes = [_own_size(name) for name in names]
    size = max(own_sizes)
    if team_size is not None:
        size = checked_count("team_size", team_size, 1, FULL_TEAM)
        if all(map(_JAR.fullmatch, names)) and set(own_sizes) != {size}:
            raise SandlotError(
                "--team-size cannot change a jar's team: these two have {} and {}.".format(
                    *own_sizes
                )
            )
    sides = [_enter(name, label, size) for name, label in zip(names, ("Blue", "Red"))]
    few, many = sorted(sides, key=lambda it: it.size)
    if few.size == 1 < many.size:
        raise SandlotError(
            f"{few.given} is a lone robot, and {many.given} a team of {many.size}. Match robot "
            "with robot, or team with team: --team-size sets the size of a run or a sample."
        )
    for side, other in (sides, sides[::-1]):
        _refuse_namesakes(side, other)
    return sides


def _own_size(name: str) -> int:
    if name in _SAMPLES or name == _SCRIPT:
        return 1
    if _JAR.fullmatch(name):
        return _from_jar(name, "").size
    if source_of(name, Tanks()) == Source.UNKNOWN:
        raise unknown("run folder, jar or sample robot", name, [*_SAMPLES, _SCRIPT, BEST])
    return int(getattr(load(name, Tanks.name).plan.world, "team_size", 1))


def _enter(name: str, label: str, size: int) -> Entrant:
    if name in _SAMPLES and size == 1:
        return Entrant(name, _SAMPLES[name], size, None)
    if name in _SAMPLES:
        team = (f"sample/{label}.team", team_file([_SAMPLES[name]] * size))
        return Entrant(name, f"sample.{label} 1.0", size, team)
    if _JAR.fullmatch(name):
        return _from_jar(name, label)
    listed, content = (
        pack_script(label, size) if name == _SCRIPT else pack(load(name, Tanks.name), label, size)
    )
    return Entrant(name, listed, size, (f"{label}.jar", content))


def _from_jar(name: str, label: str) -> Entrant:
    path, wanted = _JAR.findall(name)[0]
    try:
        content = Path(path).read_bytes()
        listings = list(_listings(content))
    except zipfile.BadZipFile:
        raise SandlotError(f"{path} is damaged, or is no jar.") from None
    except OSError as error:
        raise SandlotError(f"Cannot read {path}: {error.strerror}.") from None
    chosen = _choose(path, wanted, listings)
    return Entrant(name, chosen.name, len(chosen.members) or 1, (f"{label}.jar", content))


def _listings(content: bytes) -> Iterator[_Listing]:
    with zipfile.ZipFile(io.BytesIO(content)) as jar:
        for suffix, key in ((".team", "team"), (".properties", "robot")):
            for path in (it for it in jar.namelist() if it.endswith(suffix)):
                text = jar.read(path).decode("latin-1")
                fields = dict(re.findall(rf"^{key}\.(\w+) *= *(.*?)\s*$", text, re.MULTILINE))
                if fields.keys() & {"members", "classname"}:
                    name = path.removesuffix(suffix).replace("/", ".")
                    members = filter(None, map(str.strip, fields.get("members", "").split(",")))
                    yield _Listing(f"{name} {fields.get('version', '')}".strip(), tuple(members))


def _choose(path: str, wanted: str, listings: list[_Listing]) -> _Listing:
    """A jar that holds one team and only its members needs no name."""
    if not listings:
        raise SandlotError(f"{path} holds no Robocode robot or team.")
    # Teams come first in the list, and so keep a name that they share with a robot.
    by_name = {_plain(it.name): it for it in reversed(listings)}
    if wanted:
        if wanted not in by_name:
            raise unknown(f"robot or team in {path} named", wanted, sorted(by_name))
        return by_name[wanted]
    members = {_plain(member) for it in listings for member in it.members}
    choices = [it for it in listings if it.members or _plain(it.name) not in members]
    if len(choices) > 1:
        names = ", ".join(f"{path}:{name}" for name in sorted(by_name))
        raise SandlotError(f"{path} holds several robots. Name one of them: {names}.")
    return choices[0]


def _plain(name: str) -> str:
    return re.split(r"[ *]", name)[0]


def _refuse_namesakes(side: Entrant, other: Entrant) -> None:
    """Robocode knows a robot by its name and version alone, and would take it from either jar."""
    jars = [it.file[1] for it in (side, other) if it.file and it.file[0].endswith(".jar")]
    if len(set(jars)) < 2:
        return
    own, others = ({it.name: it.members for it in _listings(jar)} for jar in jars)
    for name in (side.listed, *own[side.listed]):
        if name in own and name in others:
            raise SandlotError(f"Both jars hold a {name}. Export one of them under another --name.")
