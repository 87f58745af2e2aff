"""A hash of everything that goes into a piece of compiled code.

Numba's own cache notices edits to one file only, and comments too. This follows the code itself:
every function, method and constant that it can reach, as loaded.
"""

import dis
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import llvmlite
import numba
import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.registry import cpu_target

from sandlot.jit import decorators

_VERSIONS = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
_FLAGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_TAKES_A_CONSTANT = frozenset(dis.hasconst)
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]
_PLAIN = int | float | complex | str | bytes | slice | range | np.dtype | Enum | None


def fingerprint(*roots: object) -> "Fingerprint":
    """Of `roots`, and of the compiler and the processor."""
    numba.config.reload_config()  # as the compiler is about to
    flags = [repr(getattr(numba.config, name)) for name in _FLAGS]
    processor = cpu_target.target_context.codegen().magic_tuple()
    return Fingerprint((*roots, flags, processor, _VERSIONS))


def code_hash(*roots: object) -> str:
    """For plain Python, which reaches more than kernels can: so whole files count too."""
    code = Fingerprint(roots)
    files = [Path(it.__code__.co_filename) for it in code.parts if isinstance(it, FunctionType)]
    return Fingerprint((code.key, files)).key


class Fingerprint:
    def __init__(self, roots: tuple[object, ...]) -> None:
        self.parts: list[Any] = []
        """The functions and classes reached, each after those that it uses."""
        self._seen: dict[object, int] = {}
        self._readings: dict[tuple[int, str], tuple[Callable[[], object], object]] = {}
        self._arrays: dict[int, tuple[Any, bytes]] = {}
        self._overloads = decorators.overloads()
        self.key = hashlib.sha256(repr(list(self._facts(roots))).encode()).hexdigest()[:20]

    def is_current(self) -> bool:
        """Whether all that was read is as it was. That is far quicker than hashing it again."""
        for read, value in self._readings.values():
            if read() is not value:
                return False
        return all(array.tobytes() == content for array, content in self._arrays.values())

    def _entry(self, scope: Mapping[str, object], name: str) -> Any:
        read = partial(scope.get, name)
        return self._readings.setdefault((id(scope), name), (read, read()))[1]

    def _attribute(self, owner: object, name: str) -> Any:
        read = partial(getattr, owner, name, None)
        return self._readings.setdefault((id(owner), name), (read, read()))[1]

    def _facts(self, value: object) -> Iterator[object]:
        if isinstance(value, _PLAIN):
            yield value
        elif isinstance(value, tuple | list):
            yield from self._facts(type(value))
            yield len(value)
            for item in value:
                yield from self._facts(item)
        elif isinstance(value, type | FunctionType | Path | Dispatcher):
            # Which of the earlier ones it is matters too: two kernels may have swapped names.
            first_time = value not in self._seen
            yield self._seen.setdefault(value, len(self._seen))
            if first_time:
                yield from self._definition(value)
        elif isinstance(value, CodeType):
            listing = _listing(value)
            yield listing.digest
            yield from self._facts(listing.constants)
        elif isinstance(value, np.ndarray | np.generic):
            _, content = self._arrays[id(value)] = value, value.tobytes()
            yield value.dtype, value.shape, hashlib.sha256(content).digest()
        elif isinstance(value, frozenset):
            yield sorted(map(repr, value))
        elif isinstance(value, numba.types.BaseTuple):
            yield from self._facts((getattr(value, "instance_class", None), *value))
        elif isinstance(value, numba.types.Type):
            yield str(value)
            yield from self._facts(getattr(value, "instance_class", None))
        else:
            yield getattr(value, "__name__", type(value).__name__)
            if inspect.isfunction(wrapped := getattr(value, "__wrapped__", None)):
                yield from self._facts(wrapped)

    def _definition(self, value: Any) -> Iterator[object]:
        if isinstance(value, Path):
            yield hashlib.sha256(value.read_bytes() if value.is_file() else b"").digest()
            return
        yield value.__module__, value.__qualname__
        if _has_a_version(value.__module__ or ""):
            return
        if isinstance(value, Dispatcher):
            yield value.targetoptions, value.locals
            if not value._can_compile:  # type: ignore[attr-defined]
                yield value.nopython_signatures  # which were declared, and so are fixed
            yield from self._facts(value.py_func)
        elif isinstance(value, FunctionType):
            yield from self._facts(self._function(value))
        elif issubclass(value, Enum):
            yield [(name, member.value) for name, member in value.__members__.items()]
        else:
            defaults = list(getattr(value, "_field_defaults", {}).items())
            methods = [
                (name, self._attribute(value, name)) for name in decorators.public_methods(value)
            ]
            yield from self._facts((getattr(value, "_fields", ()), defaults, methods))
        self.parts.append(value)

    def _function(self, function: FunctionType) -> tuple[object, ...]:
        code = self._attribute(function, "__code__")
        listing = _listing(code)
        named = [self._entry(function.__globals__, name) for name in listing.globals]
        named += [self._attribute(cell, "cell_contents") for cell in function.__closure__ or ()]
        return (
            code,
            self._attribute(function, "__defaults__"),
            list((function.__kwdefaults__ or {}).items()),
            named,
            list(self._within_modules(named, listing.names, set())),
            [it._overload_func for it in self._overloads.get(id(function), ())],
        )

    def _within_modules(
        self, values: Iterable[object], names: list[str], opened: set[ModuleType]
    ) -> Iterator[object]:
        """What `names` can mean as attributes of the modules among `values`."""
        for module in values:
            if not isinstance(module, ModuleType) or module in opened:
                continue
            opened.add(module)
            if not _has_a_version(module.__name__):
                members = [self._entry(vars(module), name) for name in names]
                yield members
                yield from self._within_modules(members, names, opened)


def _has_a_version(module: str) -> bool:
    """Whether `_VERSIONS` stands for its code. A user's file may have a standard module's name."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        return not file.endswith(".py") or file.startswith(_STANDARD_LIBRARY)
    return package in ("numba", "numpy")


class _Listing(NamedTuple):
    """What a piece of code does, without its docstring and line numbers."""

    digest: bytes
    constants: list[object]
    globals: list[str]
    names: list[str]
    """Attributes too. Both lists include those of the functions within it."""


@cache
def _listing(code: CodeType) -> _Listing:
    # `dis.get_instructions` is too slow for every start.
    steps, constants, used, carried = bytearray(code.co_code), [], set(), 0
    for place, operation in enumerate(steps[::2]):
        if not operation:
            continue
        argument = carried | steps[2 * place + 1]
        carried = argument << 8 if operation == dis.EXTENDED_ARG else 0
        if operation in _TAKES_A_CONSTANT:
            constants.append(code.co_consts[argument])
            steps[2 * place + 1] = 0  # a docstring moves the constants along
        elif operation == _LOAD_GLOBAL:
            used.add(code.co_names[argument >> 1])
    inner = [_listing(it) for it in constants if isinstance(it, CodeType)]
    takes_any = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    signature = (code.co_varnames, code.co_argcount, code.co_kwonlyargcount, takes_any)
    rest = repr((signature, code.co_names, code.co_freevars, code.co_exceptiontable))
    return _Listing(
        hashlib.sha256(steps + rest.encode()).digest(),
        constants,
        sorted(used.union(*(it.globals for it in inner))),
        sorted(set(code.co_names).union(*(it.names for it in inner))),
    )
