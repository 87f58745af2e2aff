"""The exception for mistakes that a user can mend, and help with wording it."""

import difflib
from collections.abc import Iterable
from numbers import Integral

MOST_BYTES = 2 * 10**9
"""For any one table, batch, network or set of worlds."""


class SandlotError(ValueError):
    """Bad input. The message names the cause and the remedy."""


class MissingExtraError(SandlotError):
    """An optional package is needed. The message says how to install it."""


class WorldFailedError(SandlotError):
    """An environment from elsewhere raised an error, or its process died."""


def unknown(kind: str, name: str, known: Iterable[str]) -> SandlotError:
    """The error for a name that is not among `known`, with the nearest as a suggestion."""
    known = list(known)
    nearest = difflib.get_close_matches(name.lower(), known, n=1)
    suggestion = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return SandlotError(
        f"There is no {kind} {name!r}.{suggestion} Choose from: {', '.join(known)}."
    )


def checked_count(name: str, value: object, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise SandlotError(f"{name} cannot be {value!r}: choose a whole number, {low} to {high:,}.")
    return int(value)


def check_memory(what: str, size: int, remedy: str) -> None:
    """Call it before taking `size` bytes."""
    if size > MOST_BYTES:
        raise SandlotError(f"{what} would need {size / 1e9:,.1f} GB, and the limit is 2. {remedy}")
