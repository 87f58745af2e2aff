"""A kernel bound to its data, compiled once, and callable by address from other kernels.

Worlds and players meet only through such addresses. So each is compiled on its own, and any
mix of them plays in the one loop with no further compiling.
"""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any
from weakref import WeakValueDictionary

import numba
from numba import types
from numba.extending import intrinsic, overload

from sandlot.core import jit, packing
from sandlot.core.cache import cache_folder
from sandlot.core.fingerprint import fingerprint
from sandlot.core.records import Record

log = logging.getLogger("sandlot.compile")

_WORDS = (types.int64,) * 3
_GLUE = (Path(__file__), Path(packing.__file__), Path(jit.__file__))
_compiling = threading.Lock()
_entries: dict[tuple[object, object], tuple[Any, int]] = {}
_uncompiled: "WeakValueDictionary[int, Program]" = WeakValueDictionary()


class Link(Record):
    """Where a program lives. It is good for as long as the `Program` is alive."""

    code: int
    words: int


class Program:
    """`function(first, second, *values)`, which takes two integers and returns one."""

    def __init__(self, label: str, function: Callable[..., int], *values: object) -> None:
        self._function, self._values = function, values
        if jit.ENABLED:
            kind = numba.typeof(values)
            with _compiling:
                if (function, kind) not in _entries:
                    _entries[function, kind] = _compile(label, function, kind)
            self._entry, self._code = _entries[function, kind]
            self._packed = packing.pack(values)
            self._words = self._packed.ctypes.data
        else:
            self._code, self._words = 0, id(self)
            _uncompiled[id(self)] = self

    def __call__(self, first: int = 0, second: int = 0) -> int:
        if jit.ENABLED:
            return int(self._entry(first, second, self._words))
        return int(self._function(first, second, *self._values))

    def attach(self, link: Link) -> None:
        link.code, link.words = self._code, self._words


def call(link: Link, first: int, second: int) -> int:
    """Run the linked program."""
    return _uncompiled[int(link.words)](first, second)


def _generate_jump(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    convention = context.call_conv
    kind = convention.get_function_type(types.int64, _WORDS)
    target = builder.inttoptr(args[0], kind.as_pointer())
    status, result = convention.call_function(builder, target, types.int64, _WORDS, args[1:])
    with builder.if_then(status.is_error, likely=False):
        convention.return_status_propagate(builder, status)
    return result


_jump = intrinsic(
    lambda context, code, first, second, words: (types.int64(types.int64, *_WORDS), _generate_jump)
)
overload(call, jit_options={**jit.OPTIONS, "forceinline": True})(
    lambda link, first, second: (
        lambda link, first, second: _jump(link.code, first, second, link.words)
    )
)

# `_compile` gives each copy of `_entry` its own values for these two.
_function: Any = None
_unpack: Any = None


def _entry(first: int, second: int, words: int) -> Any:
    return _function(first, second, *_unpack(words))


def _compile(label: str, function: Callable[..., int], kind: Any) -> tuple[Any, int]:
    """The entry point for values of type `kind`, and the address of its machine code."""
    key = fingerprint(function, kind, _GLUE)
    scope = {"__name__": __name__, "_function": function, "_unpack": packing.unpacker(kind)}
    entry = FunctionType(_entry.__code__, scope)
    entry.__qualname__ = f"entry_{key}"

    folder = cache_folder(key)
    if folder is None or not any(folder.rglob("*.nbc")):
        log.info("Compiling %s (the first time only)", label)
    usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        options = {"cache": folder is not None, "nogil": True, "no_cfunc_wrapper": True}
        dispatcher = numba.njit(types.int64(*_WORDS), **options, **jit.OPTIONS)(entry)
    finally:
        numba.config.CACHE_DIR = usual_folder
    result = dispatcher.overloads[_WORDS]
    return dispatcher, result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
