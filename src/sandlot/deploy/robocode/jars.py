"""Packs a run as a jar that Robocode loads. No compiler is needed: the classes are only renamed."""

import io
import re
import struct
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sandlot.deploy.robocode.policies import policy_file
from sandlot.errors import SandlotError
from sandlot.runs.run import Run
from sandlot.worlds.tanks.world import Tanks

JAVA = Path(__file__).with_name("java")
FULL_TEAM = 5

_VERSION, _OLDEST_ROBOCODE = "1.0", "1.9.3.9"
_LONGEST_PART = 31
"""Robocode takes 32 characters, and a team's members add a digit."""
_KEYWORDS = """abstract assert boolean break byte case catch char class const continue default do
double else enum extends false final finally float for goto if implements import instanceof int
interface long native new null package private protected public return short static strictfp super
switch synchronized this throw throws transient true try void volatile while"""
_RESERVED_PACKAGES = ("java", "javax", "net", "robocode", "sample", "sampleteam")
_OUR_CLASS = re.compile(rb"sandlot/(\w+)")
_TEXT, _WIDE = 1, (5, 6)
_CONSTANT_BYTES = {5: 8, 6: 8, 7: 2, 8: 2, 15: 3, 16: 2}
"""By tag, in a class file's constant pool. Text has its own length, and the others have 4."""


class Jar(NamedTuple):
    robot: str
    """What Robocode lists it as."""
    content: bytes

    @property
    def file_name(self) -> str:
        return f"{self.robot.replace(' ', '_')}.jar"


def pack(run: Run, name: str | None, tanks: int, version: str | None = None) -> Jar:
    """A robot, or if there are more `tanks` than one, a team with a class for each member."""
    world = run.plan.world
    if not isinstance(world, Tanks):
        raise SandlotError(f"{run} was trained in {world.name}. Only tanks can go to Robocode.")
    if world.senses == "pixels":
        raise SandlotError(f"{run} sees pixels, and a robot in Robocode has none to see.")
    name = _checked(name) if name is not None else _named_after(run, "Team" * (tanks > 1))
    player, members = run.player(world, range(min(tanks, world.team_size)))
    policies = [policy_file(player.policy, members[n % len(members)], world) for n in range(tanks)]
    return _jar(name, _VERSION if version is None else _checked_version(version), world, policies)


def pack_script(name: str, tanks: int) -> Jar:
    """The full controls' `hand-coded`."""
    world = Tanks(controls="full")
    return _jar(_checked(name), _VERSION, world, [policy_file(None, 0, world)] * tanks)


def _jar(name: str, version: str, world: Tanks, policies: Sequence[bytes]) -> Jar:
    tanks, main = len(policies), "LearnedDuellist" if world.controls == "full" else "Learned"
    if tanks > 1 and world.controls == "full":
        raise SandlotError("A robot with the full controls fights duels, and cannot be in a team.")
    classes = [name] if tanks == 1 else [f"{name}{number + 1}" for number in range(tanks)]
    team = team_file((f"{it} {version}" for it in classes), version)
    files = {} if tanks == 1 else {f"{_path(name)}.team": team}
    for robot, policy in zip(classes, policies):
        files |= _robot(robot, version, main, policy)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as jar:
        for path, data in files.items():
            jar.writestr(zipfile.ZipInfo(path), data, zipfile.ZIP_DEFLATED)
    return Jar(f"{name} {version}", content.getvalue())


def team_file(members: Iterable[str], version: str = _VERSION) -> bytes:
    return _properties({"team.members": ",".join(members), "team.version": version})


def _robot(name: str, version: str, main: str, policy: bytes) -> dict[str, bytes]:
    path, classes = _path(name), _needed_by(main)
    paths = {it: path if it == main else f"{path}_{it}" for it in classes}
    return {
        f"{path}.properties": _properties({"robot.classname": name, "robot.version": version}),
        f"{path}.data/policy.bin": policy,
        **{f"{paths[it]}.class": _renamed(code, paths) for it, code in classes.items()},
    }


def _needed_by(main: str) -> dict[str, bytes]:
    """The code of that class, and of each of ours that it leads to."""
    classes, names = {}, [main]
    for name in names:
        classes[name] = (JAVA / "sandlot" / f"{name}.class").read_bytes()
        mentioned = (it.decode() for it in _OUR_CLASS.findall(classes[name]))
        names += [it for it in dict.fromkeys(mentioned) if it not in names]
    return classes


def _renamed(code: bytes, paths: dict[str, str]) -> bytes:
    """A class file in which every mention of one of our classes has that class's new path."""
    parts, place, (left,) = [code[:10]], 10, struct.unpack_from(">H", code, 8)
    while left > 1:
        tag = code[place]
        if tag == _TEXT:
            end = place + 3 + struct.unpack_from(">H", code, place + 1)[0]
            text = _OUR_CLASS.sub(lambda it: paths[it[1].decode()].encode(), code[place + 3 : end])
            parts.append(struct.pack(">BH", tag, len(text)) + text)
        else:
            end = place + 1 + _CONSTANT_BYTES.get(tag, 4)
            parts.append(code[place:end])
        place, left = end, left - (2 if tag in _WIDE else 1)
    return b"".join(parts) + code[place:]


def _checked(name: str) -> str:
    parts = name.split(".")
    for part in parts:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", part):
            reason = "each part needs a letter first, then only letters, digits and _, in ASCII"
        elif part in _KEYWORDS.split():
            reason = f"{part} is a word of Java's own"
        elif len(part) > _LONGEST_PART or len(parts) > 6:
            reason = f"it may have up to 6 parts, each of up to {_LONGEST_PART} characters"
        elif len(parts) > 1 and parts[0].lower() in _RESERVED_PACKAGES:
            reason = f"the package {parts[0]} is Java's or Robocode's"
        else:
            continue
        raise SandlotError(f"A robot cannot be named {name!r}: {reason}. Try Ace, or me.Ace.")
    return name if len(parts) > 1 else f"sandlot.{name}"


def _checked_version(version: str) -> str:
    """Robocode splits its lists at commas and spaces, and a jar's name at the underscore."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]{0,9}", str(version)):
        raise SandlotError(
            f"A robot's version cannot be {version!r}. Use up to 10 letters, digits, dots and "
            "hyphens, as in 1.2b."
        )
    return str(version)


def _named_after(run: Run, ending: str) -> str:
    words = re.findall(r"[A-Za-z0-9]+", run.path.resolve().name)
    name = "".join(word[0].upper() + word[1:] for word in words)
    name = name if name[:1].isalpha() else f"Run{name}"
    return f"sandlot.{name[: _LONGEST_PART - len(ending)]}{ending}"


def _path(name: str) -> str:
    return name.replace(".", "/")


def _properties(values: dict[str, str]) -> bytes:
    lines = {**values, "robocode.version": _OLDEST_ROBOCODE}.items()
    return "".join(f"{key}={value}\n" for key, value in lines).encode()
