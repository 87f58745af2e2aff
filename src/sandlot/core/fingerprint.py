"""A hash of everything that goes into a piece of compiled code.

Numba's own cache notices edits to one file only. This follows the code itself: every function,
method and constant that it can reach, as loaded, and the files that they came from.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numba
import numpy as np

from sandlot.core.jit import public_methods

_VERSIONED = {"numba", "numpy", *sys.stdlib_module_names}


def fingerprint(*roots: object) -> str:
    flags = (numba.config.BOUNDSCHECK, numba.config.OPT, numba.config.CPU_NAME)
    versions = (sys.version, numba.__version__, np.__version__)
    return code_hash(*roots, *flags, *versions)


def code_hash(*roots: object) -> str:
    """Like `fingerprint`, whatever compiles it."""
    digest = hashlib.sha256()
    for fact in _facts(roots, {}):
        digest.update(fact if isinstance(fact, bytes) else repr(fact).encode())
    return digest.hexdigest()[:20]


def _facts(value: object, seen: dict[object, int]) -> Iterator[object]:
    if hasattr(value, "py_func"):
        yield getattr(value, "targetoptions", None)
        value = value.py_func
    if isinstance(value, type | FunctionType | Path):
        # Which of the earlier ones it is matters too: two kernels may have swapped names.
        first_time = value not in seen
        yield seen.setdefault(value, len(seen))
        if first_time:
            yield from _definition(value, seen)
    elif isinstance(value, tuple | list):
        yield from _facts(type(value), seen)
        yield len(value)
        for item in value:
            yield from _facts(item, seen)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_names)
        yield from _facts(value.co_consts, seen)
    elif isinstance(value, np.ndarray | np.generic):
        yield from (value.dtype, value.shape, value.tobytes())
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, int | float | complex | str | bytes | np.dtype | Enum | None):
        yield value
    elif isinstance(value, numba.types.BaseTuple):
        yield from _facts((getattr(value, "instance_class", None), *value), seen)
    elif isinstance(value, numba.types.Type):
        yield str(value)
    else:
        yield getattr(value, "__name__", type(value).__name__)
        if inspect.isfunction(wrapped := getattr(value, "__wrapped__", None)):
            yield from _facts(wrapped, seen)


def _definition(value: type | FunctionType | Path, seen: dict[object, int]) -> Iterator[object]:
    if isinstance(value, Path):
        yield value.read_bytes() if value.is_file() else b""
        return
    yield value.__module__, value.__qualname__
    if (value.__module__ or "").partition(".")[0] in _VERSIONED:
        return
    if isinstance(value, FunctionType):
        code = value.__code__
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        reached = list(_reached(value.__globals__, sorted(_names(code)), set()))
        yield from _facts((Path(code.co_filename), code, value.__defaults__, cells, reached), seen)
    elif issubclass(value, Enum):
        yield [(member.name, member.value) for member in value]
    else:
        defaults = list(getattr(value, "_field_defaults", {}).items())
        methods = list(public_methods(value).items())
        yield from _facts((getattr(value, "_fields", ()), defaults, methods), seen)


def _names(code: CodeType) -> set[str]:
    inner = (_names(item) for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*inner)


def _reached(scope: dict[str, object], names: list[str], opened: set[str]) -> Iterator[object]:
    """The values that `names` can mean: in `scope`, or as attributes of modules in it."""
    for name in names:
        if name not in scope:
            continue
        value = scope[name]
        yield name, value
        if isinstance(value, ModuleType) and value.__name__ not in opened:
            opened.add(value.__name__)
            if value.__name__.partition(".")[0] not in _VERSIONED:
                yield from _reached(vars(value), names, opened)
