"""Random streams that live in records, and are keyed anew for every episode.

The generator is SplitMix64 (Steele, Lea and Flood, 2014).
"""

import math

import numpy as np

from sandlot.jit.decorators import compiles_to, kernel
from sandlot.jit.records import Record
from sandlot.maths.trigonometry import on_circle

STRIDE = 0x9E3779B97F4A7C15


class Stream(Record):
    position: int


# Machine words wrap by themselves. The Python versions give the same bits.
@compiles_to(lambda number: np.uint64(number))
def _unsigned(number: int) -> int:
    return int(number) % 2**64


@compiles_to(lambda number: np.int64(number))
def _signed(number: int) -> int:
    return (int(number) + 2**63) % 2**64 - 2**63


@kernel
def scramble(number: int) -> int:
    """A hash of `number`, in which every bit depends on all of its bits."""
    bits = _unsigned(number)
    bits = _unsigned((bits ^ (bits >> _unsigned(30))) * _unsigned(0xBF58476D1CE4E5B9))
    bits = _unsigned((bits ^ (bits >> _unsigned(27))) * _unsigned(0x94D049BB133111EB))
    return _signed(bits ^ (bits >> _unsigned(31)))


@kernel
def quick_hash(number: int) -> int:
    """A quicker, weaker hash, of 32 bits: for tables."""
    return _signed(_unsigned(_unsigned(number) * _unsigned(STRIDE)) >> _unsigned(32))


@kernel
def subkey(key: int, number: int) -> int:
    """A key of its own for each `number` under `key`."""
    return scramble(_unsigned(scramble(key)) + _unsigned(STRIDE) * _unsigned(number + 1))


@kernel
def uniform(stream: Stream) -> float:
    """A number in [0, 1)."""
    stream.position = _signed(_unsigned(stream.position) + _unsigned(STRIDE))
    return (scramble(stream.position) & (2**53 - 1)) * 2.0**-53


@kernel
def between(stream: Stream, low: float, high: float) -> float:
    return low + (high - low) * uniform(stream)


@kernel
def below(stream: Stream, count: int) -> int:
    """One of 0, 1, ..., count - 1."""
    return int(uniform(stream) * count)


@kernel
def direction(stream: Stream) -> complex:
    """A unit vector."""
    return on_circle(math.tau * uniform(stream))


@kernel
def normal(stream: Stream) -> float:
    """A standard normal number, by Box and Muller's method."""
    return math.sqrt(-2.0 * math.log(1.0 - uniform(stream))) * direction(stream).real
