"""Hands a nest of tuples, arrays, records and numbers to compiled code as one address."""

import ctypes
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, type_callable

from sandlot.jit.records import Floats, Integers

WORD = ir.IntType(64)
_NOT_NEGATIVE = WORD(2**40 - 1)


def pack(value: object) -> Integers:
    """The words that describe `value`. They point into it, so it must outlive them."""
    return np.fromiter(_words(value), np.int64)


def size_of(value: object) -> int:
    """The bytes that its arrays and records take."""
    return sum(map(size_of, value)) if isinstance(value, tuple) else getattr(value, "nbytes", 0)


def _words(value: object) -> Iterator[int]:
    if isinstance(value, tuple):
        for item in value:
            yield from _words(item)
    elif isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("Compiled code takes only C-contiguous arrays.")
        yield value.ctypes.data
        yield from value.shape
    elif isinstance(value, np.void):
        yield np.frombuffer(value.data, np.uint8).ctypes.data
    elif isinstance(value, float):
        yield int(np.float64(value).view(np.int64))
    elif isinstance(value, int | np.int64 | np.bool_):
        yield int(value)
    else:
        raise TypeError(
            f"Its fields must be arrays, records or numbers, not a {type(value).__name__}."
        )


def unpacker(kind: Any) -> Any:
    """A function, for compiled code, from the address of packed words to a value of `kind`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _rebuild(context, builder, kind, _loads(builder, args[0]))

    return intrinsic(lambda typing_context, address: (kind(types.int64), generate))


_FLOATS = types.Array(types.float32, 1, "C")


def floats_at(address: int | np.int64, count: int) -> Floats:
    """An array that another program has handed over by its address."""
    return np.ctypeslib.as_array((ctypes.c_float * count).from_address(int(address)))


# Not by `overload`: without reference counts, no compiled function may return an array.
type_callable(floats_at)(lambda context: lambda address, count: _FLOATS)
lower_builtin(floats_at, types.int64, types.int64)(
    lambda context, builder, signature, args: _rebuild(context, builder, _FLOATS, iter(args))
)


def _loads(builder: Any, address: Any) -> Iterator[Any]:
    start = builder.inttoptr(address, WORD.as_pointer())
    for index in count():
        word = builder.load(builder.gep(start, [WORD(index)]))
        # So that LLVM may read a word where it is needed, and not hold them all from the start.
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
        yield word


def _rebuild(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, types.BaseTuple):
        items = [_rebuild(context, builder, item, words) for item in kind]
        return context.make_tuple(builder, kind, items)
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder)
        data = builder.inttoptr(next(words), array.data.type)
        shape = [builder.and_(next(words), _NOT_NEGATIVE) for _ in range(kind.ndim)]
        itemsize = WORD(context.get_abi_sizeof(context.get_data_type(kind.dtype)))
        strides = [itemsize]
        for length in shape[:0:-1]:
            strides.insert(0, builder.mul(strides[0], length))
        layout = {"shape": shape, "strides": strides, "itemsize": itemsize}
        context.populate_array(array, data=data, meminfo=None, **layout)
        return array._getvalue()
    if isinstance(kind, types.Record):
        return builder.inttoptr(next(words), context.get_value_type(kind))
    if isinstance(kind, types.Float):
        return builder.bitcast(next(words), ir.DoubleType())
    if isinstance(kind, types.Boolean):
        return cgutils.is_not_null(builder, next(words))
    return next(words)
