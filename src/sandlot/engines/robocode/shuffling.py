"""The engine's random order, which decides who is at fault and who is hit."""

from sandlot.engines.robocode.arena import Arena
from sandlot.jit.decorators import inline, natural
from sandlot.maths.streams import Stream, below


@inline
def shuffle(arena: Arena, count: int, stream: Stream) -> None:
    """Put 0 to `count` - 1 at the start of `arena.order`."""
    order = arena.order
    for index in range(count):
        other = natural(below(stream, index + 1)) if arena.parameters.shuffled and index else index
        order[index] = order[other]
        order[other] = index


@inline
def comes_first(arena: Arena, found: int, stream: Stream) -> bool:
    """Whether a shuffle would put the `found`th match, counted from 1, before the earlier ones."""
    return found == 1 or (arena.parameters.shuffled and below(stream, found) == 0)
