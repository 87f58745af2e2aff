"""Counters that threads share. Each is the first element of an array of integers."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from sandlot.jit.decorators import compiles_to
from sandlot.jit.records import Integers


def _first(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.make_array(signature.args[0])(context, builder, args[0]).data


def _generate_load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load_atomic(_first(context, builder, signature, args), "acquire", 8)


def _generate_store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store_atomic(args[1], _first(context, builder, signature, args), "release", 8)
    return context.get_dummy_value()


def _generate_add(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.atomic_rmw("add", _first(context, builder, signature, args), args[1], "acq_rel")


_load = intrinsic(lambda context, counter: (types.int64(counter), _generate_load))
_store = intrinsic(lambda context, counter, it: (types.none(counter, types.int64), _generate_store))
_add = intrinsic(lambda context, counter, it: (types.int64(counter, types.int64), _generate_add))


@compiles_to(lambda counter: _load(counter))
def load(counter: Integers) -> int:
    """Whatever its writer wrote before it can be read after this."""
    return int(counter[0])


@compiles_to(lambda counter, value: _store(counter, value))
def store(counter: Integers, value: int) -> None:
    counter[0] = value


@compiles_to(lambda counter, amount: _add(counter, amount))
def fetch_and_add(counter: Integers, amount: int) -> int:
    counter[0] += amount
    return int(counter[0] - amount)
