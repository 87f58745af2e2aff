"""Worlds, players and learners of the user's own, known as `module:Class`.

Only `named` and `trust` import, and they are given only what the user has typed or passed. A name
that comes from a run's files is looked up among the modules that are already there, and
PettingZoo's own environments.
"""

import importlib
import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

from sandlot.core.player import Player, Situation, Team
from sandlot.core.settings import Named
from sandlot.errors import SandlotError, unknown
from sandlot.jit.records import Floats
from sandlot.maths.streams import Stream

Nameable: TypeAlias = Any
"""A name, a path, or the class, object or function itself."""

_NAME = re.compile(r"(?P<module>[^\W\d][\w.]*|.+\.py):(?P<attribute>[^\W\d][\w.<>#]*)")
PETTINGZOO = "pettingzoo:"
_FARAMA = re.compile(r"(pettingzoo|mpe2|magent2)(\.[a-z]\w*)+")
"""PettingZoo's own environments, which a run may name without being trusted."""
_given: dict[str, object] = {}
_trusted: set[str] = set()


def is_own(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def module_and_attribute(name: str) -> tuple[str, str]:
    if name.startswith(PETTINGZOO):
        return name.removeprefix(PETTINGZOO), "parallel_env"
    module, _, attribute = name.rpartition(":")
    return module, attribute


def named(thing: Nameable) -> str:
    """The name by which `thing` can be looked up from now on."""
    if isinstance(thing, os.PathLike):
        return as_path(thing)
    if not isinstance(thing, str):
        kind = thing if inspect.isclass(thing) or inspect.isfunction(thing) else type(thing)
        if inspect.isclass(kind) and issubclass(kind, Named):
            _given[kind.name] = kind
            return kind.name
        name = first = f"{kind.__module__}:{kind.__qualname__}".replace("<lambda>", "function")
        while _given.setdefault(name, thing) is not thing:
            name = f"{first}#{len(_given)}"
        return name
    if thing.startswith(PETTINGZOO):
        return PETTINGZOO + trust(thing.removeprefix(PETTINGZOO)).__name__
    if thing.endswith(".py"):
        raise SandlotError(f"Say what to use in {thing}, as in {thing}:Name.")
    if not (parts := _NAME.fullmatch(thing)) or Path(thing).exists():
        return thing
    module = trust(parts["module"])
    name = f"{module.__name__}:{parts['attribute']}"
    if parts["attribute"] in vars(module):
        _given[name] = vars(module)[parts["attribute"]]
    return name


def as_path(path: os.PathLike[str] | str) -> str:
    """Written so that it cannot be taken for a script's name, a module's or an option."""
    text = os.fspath(path)
    return text if os.path.dirname(text) else os.path.join(os.curdir, text)  # noqa: PTH118, PTH120


def table_of(thing: Nameable | None, settings: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """A world or a learner as a table of settings. An object brings those that it was given."""
    own = thing.model_dump(exclude_unset=True) if isinstance(thing, Named) else {}
    return {"name": None if thing is None else named(thing), **own, **(settings or {})}


def trust(module: str) -> ModuleType:
    """Import a module, or a .py file. The current folder is searched only for this."""
    path = Path(module)
    folder, name = (path.parent, path.stem) if path.suffix == ".py" else (Path(), module)
    if path.suffix == ".py" and not path.is_file():
        raise SandlotError(f"There is no file {module}.")
    if path.suffix == ".py" and not name.isidentifier():
        raise SandlotError(f"Rename {module}: a module's name has only letters, digits and _.")
    imported = _imported(name, folder)
    if (
        path.suffix == ".py"
        and Path(vars(imported).get("__file__") or "").resolve() != path.resolve()
    ):
        raise SandlotError(f"Rename {module}: another module is already called {name}.")
    _trusted.add(name)
    return imported


def trusted() -> list[str]:
    """As another process would have to name them."""
    files = {
        name: getattr(sys.modules.get(name), "__file__", None) or "" for name in sorted(_trusted)
    }
    return [file if Path(file).name == f"{name}.py" else name for name, file in files.items()]


def _imported(name: str, *folders: Path) -> ModuleType:
    sys.path[:0] = searched = [str(folder.resolve()) for folder in folders]
    try:
        importlib.invalidate_caches()
        with redirect_stdout(sys.stderr):  # a banner would spoil --json
            return importlib.import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and name.startswith(error.name or ""):
            raise SandlotError(f"There is no module {name!r}, here or installed.") from None
        raise SandlotError(f"Cannot import {name}. {where_raised(error)}") from error
    finally:
        for folder in searched:
            sys.path.remove(folder)


def own_line(error: BaseException) -> str:
    """The last line of the user's own that led to the error, if any did."""
    ours = (Path(__file__).parents[1], Path(sys.base_prefix), Path(sys.prefix))
    lines = [
        f"{it.filename}, line {it.lineno}: "
        for it in traceback.extract_tb(error.__traceback__)
        if not it.filename.startswith("<frozen")
        and not any(map(Path(it.filename).is_relative_to, ours))
    ]
    return lines[-1] if lines else ""


def where_raised(error: BaseException) -> str:
    return f"{own_line(error)}{type(error).__name__}: {error}"


def look_up(name: str) -> Any:
    """A module that is merely there offers its classes. Only a trusted one offers its functions."""
    if name in _given:
        return _given[name]
    module, attribute = module_and_attribute(name)
    if name.startswith(PETTINGZOO) and (module in _trusted or _FARAMA.fullmatch(module)):
        if not hasattr(found := sys.modules.get(module) or _imported(module), attribute):
            raise SandlotError(
                f"{module} has no {attribute}, which makes a PettingZoo environment."
            )
        return getattr(found, attribute)
    offered = {
        key: it
        for key, it in (vars(sys.modules[module]) if module in sys.modules else {}).items()
        if inspect.isclass(it) or (module in _trusted and getattr(it, "__module__", "") == module)
    }
    if attribute in offered and not name.startswith(PETTINGZOO):
        return offered[attribute]
    if module == "__main__":
        raise SandlotError(
            f"{attribute} was defined in a script or a notebook. Use the run there; or move "
            f"that code to a module, and write its name in place of __main__."
        )
    if module not in _trusted and (
        module not in sys.modules or attribute in vars(sys.modules[module])
    ):
        raise SandlotError(
            f"The code of {name} is needed, and Sandlot runs only what you name. If you trust it, "
            f"add --trust {module}, or --trust with its file; in Python, sandlot.trust({module!r})."
        )
    raise unknown(f"class or function in {module} named", attribute, offered)


def source_file(name: str) -> Path | None:
    """None for code that another process cannot import, such as a notebook's."""
    module, attribute = module_and_attribute(name)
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
        arguments = [team] * ("team" in inspect.signature(thing).parameters)
        _check_call(name, thing, len(arguments), "its constructor takes only `team`, or nothing")
        thing = thing(*arguments)
    elif inspect.isclass(thing) or not (callable(thing) or hasattr(thing, "choose")):
        raise SandlotError(f"{name} is no player: it needs a method choose(situation, stream).")
    if hasattr(thing, "choose"):
        _check_call(name, thing.choose, 2, "its method is choose(situation, stream)")
    elif inspect.isfunction(thing):
        _check_call(name, thing, 1, "such a function takes only the features")
    policy: Any = thing if hasattr(thing, "choose") else _OfFeatures(thing)
    return Player(policy, reads_features=True, reads_state=True, label=name)


def _check_call(name: str, function: Callable[..., Any], arguments: int, rule: str) -> None:
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        raise SandlotError(f"{name} is no player: {rule}.") from None
