"""Worlds, players and learners of the user's own, known as `module:Class`.

Only `named` and `trust` import, and they are given only what the user has typed or passed. A name
that comes from a run's files is looked up among the modules that are already there.
"""

import importlib
import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from sandlot.core.errors import SandlotError, unknown
from sandlot.core.player import Player, Situation, Team
from sandlot.core.records import Floats
from sandlot.core.settings import Named
from sandlot.core.streams import Stream

Nameable: TypeAlias = Any
"""A name, a path, or the class, object or function itself."""

_NAME = re.compile(r"(?P<module>[^\W\d][\w.]*|.+\.py):(?P<attribute>[^\W\d][\w.<>#]*)")
_given: dict[str, object] = {}


class UntrustedError(SandlotError):
    pass


def is_own(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def named(thing: Nameable) -> str:
    """The name by which `thing` can be looked up from now on."""
    if isinstance(thing, os.PathLike):
        return os.fsdecode(thing)
    if not isinstance(thing, str):
        kind = thing if inspect.isclass(thing) or inspect.isfunction(thing) else type(thing)
        if inspect.isclass(kind) and issubclass(kind, Named):
            _given[kind.name] = kind
            return kind.name
        name = first = f"{kind.__module__}:{kind.__qualname__}".replace("<lambda>", "function")
        while _given.setdefault(name, thing) is not thing:
            name = f"{first}#{len(_given)}"
        return name
    if not (parts := _NAME.fullmatch(thing)) or Path(thing).exists():
        return thing
    module = trust(parts["module"])
    name = f"{module.__name__}:{parts['attribute']}"
    if parts["attribute"] in vars(module):
        _given[name] = vars(module)[parts["attribute"]]
    return name


def table_of(thing: Nameable | None, settings: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A world or a learner as a table of settings. An object brings those that it was given."""
    own = thing.model_dump(exclude_unset=True) if isinstance(thing, Named) else {}
    return {"name": None if thing is None else named(thing), **own, **(settings or {})}


def trust(module: str) -> ModuleType:
    """Import a module, or a .py file. The current folder is searched only for this."""
    path = Path(module)
    folder, name = (path.parent, path.stem) if path.suffix == ".py" else (Path(), module)
    sys.path.insert(0, str(folder.resolve()))
    try:
        importlib.invalidate_caches()
        return importlib.import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and name.startswith(error.name or ""):
            raise SandlotError(f"There is no module {module!r}, here or installed.") from None
        raise SandlotError(f"Cannot import {module}. {where_raised(error)}") from error
    finally:
        sys.path.remove(str(folder.resolve()))


def where_raised(error: BaseException) -> str:
    """The error, with the last line of the user's own that led to it."""
    ours = (Path(__file__).parents[1], Path(sys.base_prefix), Path(sys.prefix))
    frames = [
        f"{it.filename}, line {it.lineno}: "
        for it in traceback.extract_tb(error.__traceback__)
        if not it.filename.startswith("<frozen")
        and not any(map(Path(it.filename).is_relative_to, ours))
    ]
    return f"{frames[-1] if frames else ''}{type(error).__name__}: {error}"


def look_up(name: str) -> Any:
    if name in _given:
        return _given[name]
    module, _, attribute = name.rpartition(":")
    if module not in sys.modules:
        raise UntrustedError(
            f"The code of {name} is needed, and Sandlot imports only what you name. "
            f"If you trust that module, add --trust {module}; in Python, import it first."
        )
    classes = {key: it for key, it in vars(sys.modules[module]).items() if inspect.isclass(it)}
    if attribute not in classes:
        raise unknown(f"class in {module} named", attribute, classes)
    return classes[attribute]


def source_file(name: str) -> Path | None:
    """None for code that another process cannot import, such as a notebook's."""
    module, _, attribute = name.rpartition(":")
    scope = vars(sys.modules[module]) if module != "__main__" and module in sys.modules else {}
    return Path(scope["__file__"]) if attribute in scope and scope.get("__file__") else None


class _OfFeatures(NamedTuple):
    function: Callable[[Floats], int]

    def choose(self, situation: Situation, stream: Stream) -> int:
        return self.function(situation.features)


def own_player(name: str, team: Team) -> Player:
    """A class or object with `choose`, or a function from features to an action."""
    thing = look_up(name)
    if inspect.isclass(thing) and inspect.isfunction(getattr(thing, "choose", None)):
        thing = thing(team) if "team" in inspect.signature(thing).parameters else thing()
    elif inspect.isclass(thing) or not (callable(thing) or hasattr(thing, "choose")):
        raise SandlotError(f"{name} is no player: it needs a method choose(situation, stream).")
    policy: Any = thing if hasattr(thing, "choose") else _OfFeatures(thing)
    return Player(policy, reads_features=True, reads_state=True, remembers=True, label=name)
