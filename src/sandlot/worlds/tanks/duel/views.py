"""The ways to forecast where on a wave a tank will be, or a bullet."""

from enum import IntEnum
from typing import Annotated, NamedTuple

import numpy as np

from sandlot.jit.records import Floats, Record, Records
from sandlot.worlds.tanks.duel.waves import ATTRIBUTES, Attributes


class Basis(IntEnum):
    """The first three are memories."""

    VISITS = 0
    """Where the target went, on real and virtual waves."""
    REAL_VISITS = 1
    BULLETS = 2
    """Those that both tanks know of, since they hit something."""
    HEAD_ON = 3
    LINEAR = 4
    CIRCULAR = 5
    LATERAL = 6
    """Linear, with no thought of walls or of the distance changing."""
    ANYWHERE = 7


MEMORIES = 3


class View(Record):
    basis: int
    weights: Annotated[Floats, ATTRIBUTES]
    is_segmented: bool
    """Each weight is a number of segments, as in a table of guess factors."""
    by_room: bool
    """Past factors are scaled to the room that the walls now leave."""
    focus: int
    """A neighbour's weight falls as its distance to this power."""
    blur: float
    """The share of a bin's density that spreads to the next."""
    is_peaked: bool
    """A gun fires at the peak of its own forecast, so one that mimics a gun is sharpened."""
    prior: float
    """The trust in it when a battle begins. With 0, it is never worked out."""


class _Design(NamedTuple):
    name: str
    basis: Basis
    prior: float
    weights: Attributes = Attributes()
    focus: int = 2
    blur: float = 0.5
    by_room: bool = False
    is_peaked: bool = False


_BASIC = Attributes(flight=2, lateral=2, acceleration=0.5, room_on=1)
_BROAD = Attributes(3, 3, 1.5, 1.5, 3, 1, 1.5, 1.5, 1, 0.5, 0.2, 0.02)
_TIMED = Attributes(4, 1.5, 0.5, 1.5, 2, 0.5, 3, 3, 1.5, 1.5, 0.5, 0.02)

_GUN = (
    _Design("head-on", Basis.HEAD_ON, 0.1, blur=0.3),
    _Design("linear", Basis.LINEAR, 0.1, blur=0.3),
    _Design("circular", Basis.CIRCULAR, 0.1, blur=0.3),
    _Design("like visits", Basis.VISITS, 0.15, _BROAD, by_room=True),
    _Design("like-timed visits", Basis.VISITS, 0.1, _TIMED, focus=4),
    _Design("recent visits", Basis.VISITS, 0.1, _BROAD._replace(age=1.5), by_room=True),
    _Design("like real visits", Basis.REAL_VISITS, 0.1, _BROAD, by_room=True),
    _Design("recent real visits", Basis.REAL_VISITS, 0.1, _BROAD._replace(age=0.7), focus=4),
    _Design("latest real visits", Basis.REAL_VISITS, 0.05, _BASIC._replace(age=4), focus=3),
    _Design("like hits", Basis.BULLETS, 0.02, _BROAD._replace(age=0.1), focus=3, blur=0.65),
    _Design("latest hits", Basis.BULLETS, 0.02, _BASIC._replace(age=1.5), blur=0.65),
    _Design("anywhere", Basis.ANYWHERE, 0.06),
)
_DODGE = (
    _Design("head-on", Basis.HEAD_ON, 0.25),
    _Design("linear", Basis.LINEAR, 0.06),
    _Design("circular", Basis.CIRCULAR, 0.08),
    _Design("lateral", Basis.LATERAL, 0.06),
    _Design("basic bullets", Basis.BULLETS, 0.15, _BASIC._replace(age=0.05), focus=3),
    _Design("like bullets", Basis.BULLETS, 0.1, _BROAD._replace(age=0.1), focus=6),
    _Design("latest bullets", Basis.BULLETS, 0.1, _BASIC._replace(age=1.5), focus=3),
    _Design("like visits", Basis.VISITS, 0.04, _BROAD, 1, 0.65, by_room=True, is_peaked=True),
    _Design("basic visits", Basis.VISITS, 0.04, _BASIC._replace(age=0.05), 1, 0.65, is_peaked=True),
    _Design("like real visits", Basis.REAL_VISITS, 0.04, _TIMED, 2, 0.65, is_peaked=True),
    _Design("recent real visits", Basis.REAL_VISITS, 0.04, _BROAD._replace(age=0.7), focus=4),
    _Design("anywhere", Basis.ANYWHERE, 0.04),
)
VIEWS = len(_GUN)
GUN_NAMES, DODGE_NAMES = (tuple(it.name for it in table) for table in (_GUN, _DODGE))


def _views(designs: tuple[_Design, ...]) -> Records[View]:
    columns = dict(zip(_Design._fields[1:], list(zip(*designs))[1:]))
    return View.many(VIEWS, **{name: np.array(it) for name, it in columns.items()})


GUN_VIEWS, DODGE_VIEWS = _views(_GUN), _views(_DODGE)
