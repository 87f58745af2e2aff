"""Many copies of a nest of arrays and records, made in a few array operations."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from sandlot.jit.packing import pack
from sandlot.jit.records import Integers

Nest = TypeVar("Nest")

_CACHE_LINE, _WIDEST_ITEM = 64, 16


class _Span(NamedTuple):
    """Memory of the prototype that one array takes, or several that overlap."""

    start: int
    end: int
    stride: int


class Copies:
    """Copies of all that is in `prototype` and not in `constants`, which they share.

    The methods take any nest that is made of the prototype's parts.
    """

    def __init__(self, prototype: object, constants: object, count: int) -> None:
        self.count = count
        self._offsets, size = dict[_Span, int](), 0
        for span in _spans(prototype, constants):
            self._offsets[span] = size
            # With a line to spare, or spans would all begin in the same set of the cache.
            size += (count * span.stride // _CACHE_LINE + 3) * _CACHE_LINE
        room = np.zeros(size + _CACHE_LINE, np.uint8)
        self.memory = room[-room.ctypes.data % _CACHE_LINE :][:size]
        """All their state. Its layout depends only on the shapes in the prototype."""
        for leaf in _arrays(prototype):
            if self._place(leaf):
                self._stacked(leaf)[...] = leaf

    @staticmethod
    def bytes_each(prototype: object, constants: object) -> int:
        return sum(span.stride for span in _spans(prototype, constants))

    def stacked(self, nest: Any) -> Any:
        """`nest`, with a view of every copy in place of each array. The copy is the first axis."""
        return _mapped(nest, lambda it: self._stacked(it) if self._place(it) else it)

    def one(self, nest: Nest, index: int) -> Nest:
        """`nest`, with views of one copy."""
        found: Nest = _mapped(nest, lambda it: self._stacked(it)[index] if self._place(it) else it)
        return found

    def packed(self, nest: object) -> Integers:
        """[copy, word]: what `pack` gives for each."""
        first, strides = [], []
        for leaf in _leaves(nest):
            words = pack(leaf)
            first.append(words)
            strides.append(np.zeros_like(words))
            if isinstance(leaf, np.ndarray | np.void) and (place := self._place(leaf)):
                words[0], strides[-1][0] = self.memory.ctypes.data + place[0], place[1]
        return np.concatenate(first) + np.outer(np.arange(self.count), np.concatenate(strides))

    def _place(self, leaf: Any) -> tuple[int, int] | None:
        """Its first copy's offset in `memory`, and the stride. None if it is shared."""
        address = _address(leaf)
        for span, offset in self._offsets.items():
            if span.start <= address < span.end and leaf.nbytes:
                return offset + address - span.start, span.stride
        return None

    def _stacked(self, leaf: Any) -> NDArray[Any]:
        offset, stride = self._place(leaf) or (0, 0)
        layout = (leaf.dtype, self.memory.data, offset, (stride, *leaf.strides))
        array: NDArray[Any] = np.ndarray((self.count, *leaf.shape), *layout)
        return array.view(np.recarray) if leaf.dtype.names else array


def _spans(prototype: object, constants: object) -> list[_Span]:
    """In the order of the prototype, not of the addresses, which differ between processes."""
    shared = set(map(_address, _arrays(constants)))
    spans: list[_Span] = []
    for leaf in _arrays(prototype):
        start, end = _address(leaf), _address(leaf) + leaf.nbytes
        if start in shared or start == end:
            continue
        met = [it for it in spans if it.start < end and start < it.end]
        start, end = min([start, *(it.start for it in met)]), max([end, *(it.end for it in met)])
        padding = -(end - start) % _WIDEST_ITEM if end - start > leaf.nbytes else 0
        spans = [*(it for it in spans if it not in met), _Span(start, end, end - start + padding)]
    return spans


def _address(leaf: Any) -> int:
    return int(pack(leaf)[0])


def _leaves(nest: object) -> Iterator[Any]:
    if isinstance(nest, tuple):
        for item in nest:
            yield from _leaves(item)
    else:
        yield nest


def _arrays(nest: object) -> Iterator[Any]:
    return (it for it in _leaves(nest) if isinstance(it, np.ndarray | np.void))


def _mapped(nest: Any, function: Callable[[Any], Any]) -> Any:
    if isinstance(nest, tuple):
        return tuple.__new__(type(nest), [_mapped(item, function) for item in nest])
    return function(nest) if isinstance(nest, np.ndarray | np.void) else nest
