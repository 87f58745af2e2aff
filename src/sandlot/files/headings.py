"""Which state or action each heading of a table stands for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_NUMBERED = re.compile(r"(\D*)(\d+)(?:\.0*)?\W*|(|.*[\W_])([a-z])")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Axis(NamedTuple):
    """The rows or the columns."""

    noun: str
    size: int
    names: Sequence[str] = ()
    """For each, the words that it goes by. Slashes part the alternatives."""

    def order(self, headings: list[str]) -> list[int]:
        """The index of each heading. Ones that say nothing known are taken as they come."""
        usual = list(range(self.size))
        meanings = [self._meanings(it) for it in headings]
        if not any(meanings):
            order = _by_number(headings) or usual
        elif all(index in it or not it for index, it in enumerate(meanings)):
            order = usual
        else:
            order = _by_elimination(meanings)
        if sorted(order) != usual:
            raise ValueError(f"the headings do not name each {self.noun} once. {self._advice()}")
        return order

    def check_order_within(self, text: str) -> None:
        """For a line that cannot be split into headings, and may be only a title."""
        meanings = map(self._meanings, _WORD.findall(text))
        named = [index for it in meanings if len(it) == 1 for index in it]
        if len(set(named)) > 2 and named != sorted(named):
            raise ValueError(f"it names the {self.noun}s in another order. {self._advice()}")

    def is_named_by(self, headings: list[str]) -> bool:
        return 2 * self.count_known(headings) > len(headings)

    def count_known(self, headings: list[str]) -> int:
        """Those that are of this axis, as "shoot", "action 5" and "a5" are."""
        numbered = re.compile(rf"{self.noun}[\W_]*\w+|{self.noun[0]}\d+", re.IGNORECASE)
        return sum(bool(self._meanings(it) or numbered.fullmatch(it)) for it in headings)

    def _meanings(self, heading: str) -> set[int]:
        words = _words(heading)
        shared = [max(len(words & _words(it)) for it in name.split("/")) for name in self.names]
        return {index for index, count in enumerate(shared) if 0 < count == max(shared)}

    def _advice(self) -> str:
        names = "; ".join(name.partition("/")[0] for name in self.names)
        return f"Put them in the order {names or f'0 to {self.size - 1}'}"


def counts_up(cells: list[str], in_any_order: bool = False) -> bool:
    """Whether they are 0, 1, 2 and so on, or 1, 2, 3."""
    numbers = _by_number(cells) if all(cell[:1].isdigit() for cell in cells) else []
    return (sorted(numbers) if in_any_order else numbers) == list(range(len(cells)))


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)} - {"or", "and", "the", "to", "a"}


def _by_number(headings: list[str]) -> list[int]:
    """For those such as "state 1" or "B", which count from 0 or 1. Otherwise nothing."""
    found = [match for it in headings if (match := _NUMBERED.fullmatch(it.lower()))]
    if len(found) < len(headings) or len({it[1] or it[3] for it in found}) > 1:
        return []
    numbers = [int(it[2]) if it[2] else ord(it[4]) - ord("a") for it in found]
    first = min(1, *numbers)
    return [number - first for number in numbers]


def _by_elimination(meanings: list[set[int]]) -> list[int]:
    """Leaves out those that stay in doubt."""
    for _ in meanings:
        taken = {index for it in meanings if len(it) == 1 for index in it}
        meanings = [it if len(it) == 1 else it - taken for it in meanings]
    return [min(it) for it in meanings if len(it) == 1]
