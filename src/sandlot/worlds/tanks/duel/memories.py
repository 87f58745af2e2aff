"""Past waves, each as a situation and a factor, and the search for those most like a new one."""

import math
from typing import Annotated

import numpy as np

from sandlot.jit.decorators import kernel, natural, routine
from sandlot.jit.records import Floats, Record
from sandlot.worlds.tanks.duel.waves import ATTRIBUTES, Wave

CAPACITY, NEIGHBOURS = 4096, 64
_CARDS, _STEPS, _FARTHEST = (np.float32(it) for it in (CAPACITY // NEIGHBOURS, 1024, 250))
"""A key is a distance in whole steps and then a card's number, which a float holds exactly."""
_CARD_OF = (np.arange(CAPACITY) // NEIGHBOURS).astype(np.float32)
_ZERO, _HALF = np.float32(0.0), np.float32(0.5)


class Memory(Record):
    """Once it is full, the oldest wave makes room."""

    count: int
    attributes: Annotated[Floats, ATTRIBUTES, CAPACITY]
    factors: Annotated[Floats, CAPACITY]
    room_factors: Annotated[Floats, CAPACITY]
    """As shares of the room that the walls left."""


class Neighbours(Record):
    keys: Annotated[Floats, NEIGHBOURS]
    scratch: Annotated[Floats, CAPACITY]
    nearest: float
    """The least of their distances."""


@kernel
def remember(memory: Memory, wave: Wave, factor: float) -> None:
    place = natural(memory.count % CAPACITY)
    for attribute in range(ATTRIBUTES):
        memory.attributes[attribute, place] = wave.attributes[attribute]
    memory.factors[place] = factor
    memory.room_factors[place] = factor / (wave.room_on if factor > 0.0 else wave.room_back)
    memory.count += 1


@routine
def find_neighbours(
    memory: Memory, wave: Wave, weights: Floats, is_segmented: bool, found: Neighbours
) -> None:
    """The waves are dealt into 64 hands, and the nearest of each is taken.

    That is nearly the 64 nearest of all, and needs no sorting. Of equals, the first is taken.
    """
    count, keys = min(memory.count, CAPACITY), found.scratch
    for place in range(count):
        keys[place] = _ZERO
    if is_segmented:
        _add_segments_apart(memory, wave.attributes, weights, keys[:count])
    else:
        _add_distances(memory, wave.attributes, weights, keys[:count])
    for place in range(count):
        steps = np.int32((keys[place] if keys[place] < _FARTHEST else _FARTHEST) * _STEPS)
        keys[place] = np.float32(steps) * _CARDS + _CARD_OF[place]
    for place in range(count - NEIGHBOURS):
        key, least = keys[place + NEIGHBOURS], keys[place]
        keys[place + NEIGHBOURS] = key if key < least else least
    for place in range(max(count - NEIGHBOURS, 0), count):
        found.keys[natural(place) % NEIGHBOURS] = keys[natural(place)]
    found.nearest = math.inf
    for hand in range(min(count, NEIGHBOURS)):
        found.nearest = min(found.nearest, neighbour(found, hand)[1])


@kernel
def neighbour(found: Neighbours, hand: int) -> tuple[int, float]:
    """Its place in the memory, and its distance."""
    steps, card = divmod(natural(int(found.keys[hand])), CAPACITY // NEIGHBOURS)
    return natural(card * NEIGHBOURS + hand), steps / float(_STEPS)


@kernel
def _add_distances(memory: Memory, own: Floats, weights: Floats, sums: Floats) -> None:
    """Four attributes in a pass, which saves most of the reading and writing of `sums`."""
    for n in range(0, ATTRIBUTES, 4):
        a, b, c, d = weights[n], weights[n + 1], weights[n + 2], weights[n + 3]
        own_a, own_b, own_c, own_d = own[n], own[n + 1], own[n + 2], own[n + 3]
        values = memory.attributes[natural(n) :]
        for place in range(len(sums)):
            total = sums[place] + a * abs(values[0, place] - own_a)
            total = total + b * abs(values[1, place] - own_b) + c * abs(values[2, place] - own_c)
            sums[place] = total + d * abs(values[3, place] - own_d)


@kernel
def _add_segments_apart(memory: Memory, own: Floats, weights: Floats, sums: Floats) -> None:
    for attribute in range(ATTRIBUTES):
        segments, values = weights[attribute], memory.attributes[attribute]
        middle, rim = np.floor(own[attribute] * segments) + _HALF, _HALF
        if attribute == ATTRIBUTES - 1:  # age has no segments
            middle, rim = own[attribute] * segments, _ZERO
        if segments == 0.0:
            continue
        for place in range(len(sums)):
            apart = abs(values[place] * segments - middle)
            sums[place] += apart if apart > rim else _ZERO
