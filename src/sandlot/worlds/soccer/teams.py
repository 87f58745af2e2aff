"""The two teams are of one size, and the left one's players come first."""

from sandlot.engines.rcss.pitch import NOBODY, Footballer
from sandlot.jit.decorators import inline, macro, natural
from sandlot.jit.records import Records
from sandlot.worlds.football.snapshot import Snapshot


@inline
def seats_of(known: Snapshot, side: int) -> range:
    size = len(known.players) // 2
    return range(natural(side * size), natural(side * size + size))


@inline
def bit_of(seat: int) -> int:
    """For a set of players."""
    return 0 if seat == NOBODY else 1 << seat


@macro
def opponents(known: Snapshot) -> Records[Footballer]:
    size = len(known.players) // 2
    first = size if known.me < size else 0
    return known.players[first : first + size]
