"""A kernel bound to its data, compiled once, and callable by address from other kernels.

Worlds and players meet only through such addresses. So each is compiled on its own, and any
mix of them plays in the one loop with no further compiling.
"""

import ctypes
import logging
import pickle
import threading
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from types import FunctionType
from typing import Any
from weakref import WeakValueDictionary

import numba
import numpy as np
from numba import types
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

from sandlot.errors import SandlotError
from sandlot.jit import cache, decorators, packing
from sandlot.jit.copies import Copies
from sandlot.jit.diagnosis import explained
from sandlot.jit.fingerprint import Fingerprint, fingerprint
from sandlot.jit.records import Record, Records, column

log = logging.getLogger("sandlot.compile")

_WORDS = (types.int64,) * 3
_GLUE = [
    compile(Path(file).read_bytes(), file, "exec", optimize=2)  # which drops the docstrings
    for file in (__file__, packing.__file__, decorators.__file__)
]
_raised = threading.local()
_results: dict[tuple[object, object], tuple[Fingerprint, Any]] = {}
_types: dict[object, Any] = {}
_compiled: list[Fingerprint] = []
_uncompiled: "WeakValueDictionary[int, Program]" = WeakValueDictionary()


class Link(Record):
    """Where a program lives. It is good for as long as the `Program` is alive."""

    code: int
    words: int


class Program:
    """`function(first, second, *values)`, which takes two integers and returns one."""

    def __init__(
        self, label: str, function: Callable[..., int], *values: object, compiled: bool = True
    ) -> None:
        """If it is not to be `compiled`, other programs call back into Python for it."""
        self._label, self._function, self._values, self._entry = label, function, list(values), None
        if decorators.ENABLED and compiled:
            self._result = result = _machine_code(label, function, _type_of(label, values))
            self._entry = result.entry_point
            self._code = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
            packed = packing.pack(values)
            self._packed, self._words = packed.data, packed.ctypes.data
        else:
            self._code, self._words = _CALLBACK_ADDRESS, id(self)
            _uncompiled[id(self)] = self

    def __call__(self, first: int = 0, second: int = 0) -> int:
        if self._entry is None:
            return int(self._function(first, second, *self._values))
        try:
            return int(self._entry(first, second, self._words))
        except SystemError:
            if not hasattr(_raised, "error"):
                raise
        raise vars(_raised).pop("error")

    def attach(self, link: Link) -> None:
        link.code, link.words = self._code, self._words

    def attach_copies(self, copies: Copies, links: Records[Link]) -> object:
        """Link to this program on each copy of its values, for as long as the result is kept."""
        if self._entry is None:
            each = (copies.one(tuple(self._values), index) for index in range(copies.count))
            programs = [Program(self._label, self._function, *it, compiled=False) for it in each]
            for program, link in zip(programs, links):
                program.attach(link)
            return programs
        packed = copies.packed(tuple(self._values))
        column(links, "code")[:] = self._code
        column(links, "words")[:] = packed.ctypes.data + packed.strides[0] * np.arange(len(links))
        return self, packed

    def rebind(self, index: int, arrays: Any) -> None:
        """Replace one of its values, a NamedTuple of arrays, with one that differs in lengths."""
        if self._entry is None:
            arrays = arrays._make(it.view(np.recarray) if it.dtype.names else it for it in arrays)
        else:
            place = self._starts[index]
            for array in arrays:
                self._packed[place], self._packed[place + 1] = _address(array), len(array)
                place += 1 + array.ndim
        self._values[index] = arrays

    @cached_property
    def _starts(self) -> list[int]:
        """Of each value's words."""
        return list(accumulate((len(packing.pack(it)) for it in self._values), initial=0))


def _address(array: NDArray[Any]) -> int:
    """`array.ctypes.data` takes four times as long."""
    return ctypes.addressof(ctypes.c_char.from_buffer(array)) if array.size else 0  # type: ignore[arg-type]


def _type_of(label: str, values: tuple[object, ...]) -> Any:
    try:
        packing.pack(values)
    except TypeError as error:
        raise SandlotError(f"{label} cannot be compiled. {error}") from None
    outline = _outline(values)
    if outline not in _types:
        _types[outline] = numba.typeof(values)
    return _types[outline]


def _outline(value: object) -> object:
    """All that its type depends on. Numba takes a millisecond over a few kinds of record."""
    if isinstance(value, tuple):
        return type(value), *map(_outline, value)
    if isinstance(value, np.ndarray | np.void):
        return type(value), value.dtype, value.ndim, value.flags.writeable, value.flags.aligned
    return type(value)


def _call_back(result: Any, exception: int, first: int, second: int, words: int) -> int:
    """Numba's calling convention. An exception cannot cross it, so waits for `Program.__call__`."""
    try:
        result[0] = _uncompiled[words](first, second)
    except BaseException as error:
        _raised.error = error
        return -1
    return 0


_CONVENTION = ctypes.CFUNCTYPE(
    ctypes.c_int32, ctypes.POINTER(ctypes.c_int64), *[ctypes.c_int64] * 4
)
_CALLBACK = _CONVENTION(_call_back)
_CALLBACK_ADDRESS = ctypes.cast(_CALLBACK, ctypes.c_void_p).value or 0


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


@decorators.compiles_to(lambda link, first, second: _jump(link.code, first, second, link.words))
def call(link: Link, first: int, second: int) -> int:
    """Run the linked program."""
    return _uncompiled[int(link.words)](first, second)


# `_compile` gives each copy of `_entry` its own values for these two.
_function: Any = None
_unpack: Any = None


def _entry(first: int, second: int, words: int) -> Any:
    return _function(first, second, *_unpack(words))


def _machine_code(label: str, function: Callable[..., int], kind: Any) -> Any:
    """Numba's `CompileResult` for values of type `kind`: from memory, the cache or the compiler."""
    with global_compiler_lock:
        source, result = _results.get((function, kind), (None, None))
        if source is None or not source.is_current():
            source = fingerprint(function, kind, _GLUE)
            result = _load(source) or _compile(label, function, kind, source)
            _results[function, kind] = source, result
        return result


def _load(source: Fingerprint) -> Any:
    if (content := cache.load(source.key)) is None:
        return None
    try:
        parts = pickle.loads(content)
    except ImportError:  # it names a module that was loaded by other means
        return None
    cpu_target.target_context.refresh()
    return CompileResult._rebuild(cpu_target.target_context, *parts)


def _compile(label: str, function: Callable[..., int], kind: Any, source: Fingerprint) -> Any:
    log.info("Compiling %s (the first time only)", label)
    scope = {"__name__": __name__, "_function": function, "_unpack": packing.unpacker(kind)}
    entry = FunctionType(_entry.__code__, scope)
    entry.__qualname__ = f"entry_{source.key}"
    options: dict[str, Any] = {**decorators.OPTIONS, "nogil": True, "no_cfunc_wrapper": True}
    compiler = numba.njit(
        types.int64(*_WORDS), pipeline_class=decorators.ProgramCompiler, **options
    )
    try:
        _forget_doubtful_parts(source)
        result = compiler(entry).overloads[_WORDS]
    except (NumbaError, UnsupportedBytecodeError) as error:
        raise explained(error, label) from error
    # Code that holds an address, as of a large global array, is good in this process only.
    if source.is_current() and not result.library.has_dynamic_globals:
        cache.store(source.key, serialize.dumps(result._reduce()))
    return result


def _forget_doubtful_parts(source: Fingerprint) -> None:
    """Programs share compiled kernels, but only those whose constants are known to be unchanged."""
    if not all(it.is_current() for it in _compiled):
        _compiled.clear()
    trusted = {part for it in _compiled for part in it.parts}
    decorators.forget([part for part in source.parts if part not in trusted])
    _compiled.append(source)
