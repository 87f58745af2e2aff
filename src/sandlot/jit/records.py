"""Typed views of NumPy records, so that kernels can say `player.stamina` and mypy can check it."""

from collections.abc import Iterator
from typing import (
    Any,
    ClassVar,
    Protocol,
    Self,
    TypeAlias,
    TypeVar,
    cast,
    get_args,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Points: TypeAlias = NDArray[np.complex128]

Item_co = TypeVar("Item_co", covariant=True)
Kind = TypeVar("Kind", bound="Record")

_FORMATS = {bool: np.bool_, float: np.float64, complex: np.complex128}


class Records(Protocol[Item_co]):
    """A one-dimensional record array."""

    @overload
    def __getitem__(self, index: int, /) -> Item_co: ...
    @overload
    def __getitem__(self, index: slice, /) -> "Records[Item_co]": ...
    def __setitem__(self, index: int, item: Any, /) -> None: ...
    def __iter__(self) -> Iterator[Item_co]: ...
    def __len__(self) -> int: ...


class Record:
    """Declares a record: fields are `bool`, `int`, an `IntEnum`, `float`, `complex` or records.

    A field that is `Annotated[Floats, *shape]` or `Annotated[Records[Kind], n]` is an array.
    """

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        # Inherited fields go last, or Numba would apply its experimental record subtyping.
        hints = reversed(get_type_hints(cls, include_extras=True).items())
        fields = {name: kind for name, kind in hints if name != "dtype"}
        for name in fields:
            if hasattr(np.record, name):
                raise TypeError(f"{cls.__name__}.{name} would be hidden by NumPy's own {name!r}.")
        formats = [(name, _format(kind)) for name, kind in fields.items()]
        cls.dtype = np.dtype(formats, align=True)

    @classmethod
    def many(cls, count: int, **values: object) -> Records[Self]:
        """`count` records that hold `values`, else the declared defaults, else zero."""
        array = np.zeros(count, cls.dtype)
        defaults = {name: getattr(cls, name, 0) for name in cls.dtype.names or ()}
        for name, value in (defaults | values).items():
            array[name] = value
        return cast("Records[Self]", array.view(np.recarray))

    @classmethod
    def one(cls, **values: object) -> Self:
        return cast("Self", _lone(np.asarray(cls.many(1, **values))))


def _format(kind: Any) -> Any:
    if shape := getattr(kind, "__metadata__", None):
        (item, *_) = get_args(kind.__origin__)
        return _format(item) if _is_record(item) else np.float32, shape
    return kind.dtype if _is_record(kind) else _FORMATS.get(kind, np.int64)


def _is_record(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Record)


class _Lone(np.record):  # type: ignore[misc]
    """A record on its own. NumPy's would come out of a pickle as a value, no longer a place."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _lone, (np.frombuffer(self.tobytes(), (np.void, self.dtype)),)


def _lone(array: NDArray[Any]) -> _Lone:
    return cast("_Lone", array.copy().view((_Lone, array.dtype))[0])


def column(records: Records[Record], name: str) -> NDArray[Any]:
    """One field of every record, as a view. For Python code, not kernels."""
    return np.asarray(records)[name]


class _Quick:
    def __init__(self, record: Any) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return np.void.__getitem__(self._record, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._record[name] = value


def quick(record: Kind) -> Kind:
    """A stand-in whose own fields Python reads and writes several times faster. Not for kernels."""
    return cast("Kind", _Quick(record))
