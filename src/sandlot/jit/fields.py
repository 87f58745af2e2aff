"""Fills arrays in a kernel: from named fields, or from another array."""

from collections.abc import Iterator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sandlot.jit.decorators import compiles_to
from sandlot.jit.records import Floats


def _numbers(builder: Any, kind: Any, value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(kind, types.BaseTuple):
        for item_kind, item in zip(kind, cgutils.unpack_tuple(builder, value, len(kind))):
            yield from _numbers(builder, item_kind, item)
    else:
        yield kind, value


def _generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    fields, array = signature.args
    data = context.make_array(array)(context, builder, args[1]).data
    for index, (kind, value) in enumerate(_numbers(builder, fields, args[0])):
        number = context.cast(builder, value, kind, array.dtype)
        builder.store(number, cgutils.gep_inbounds(builder, data, index))
    return context.get_dummy_value()


_write = intrinsic(lambda context, fields, array: (types.none(fields, array), _generate))


def _generate_copy(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    source, target = (
        context.make_array(kind)(context, builder, it) for kind, it in zip(signature.args, args)
    )
    cgutils.raw_memcpy(builder, target.data, source.data, source.nitems, source.itemsize)
    return context.get_dummy_value()


_copy = intrinsic(lambda context, source, target: (types.none(source, target), _generate_copy))


@compiles_to(lambda source, target: _copy(source, target))
def copy_rows(source: Any, target: Any) -> None:
    """To the start of `target`. Both are contiguous, and their rows alike."""
    target[: len(source)] = source


def _flattened(fields: tuple[Any, ...]) -> Iterator[float]:
    for field in fields:
        yield from _flattened(field) if isinstance(field, tuple) else [field]


@compiles_to(lambda fields, array: _write(fields, array))
def write(fields: tuple[Any, ...], array: Floats) -> None:
    """`fields` is a NamedTuple of numbers, and of more such tuples. `array` has room for them."""
    numbers = list(_flattened(fields))
    array[: len(numbers)] = numbers
