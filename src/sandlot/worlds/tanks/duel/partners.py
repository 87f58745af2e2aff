"""Sparring partners: the families of Robocode's robots, with settings drawn for each battle."""

import math
from enum import IntEnum

from sandlot.engines.robocode.arena import Parameters, Robot
from sandlot.jit.decorators import kernel, routine
from sandlot.jit.records import Record
from sandlot.maths.geometry import length
from sandlot.maths.streams import Stream, below, between, uniform
from sandlot.worlds.tanks.duel import aims, gaits, paths, piloting
from sandlot.worlds.tanks.duel.duellist import LEGS, Duellist
from sandlot.worlds.tanks.duel.forecasts import guess
from sandlot.worlds.tanks.duel.gaits import Gait, Movement
from sandlot.worlds.tanks.duel.powers import affordable
from sandlot.worlds.tanks.duel.tracks import slot
from sandlot.worlds.tanks.duel.views import MEMORIES, VIEWS, Basis, View
from sandlot.worlds.tanks.duel.volleys import Volley, next_real
from sandlot.worlds.tanks.duel.waves import ATTRIBUTES


class Gun(IntEnum):
    HEAD_ON = 0
    LINEAR = 1
    CIRCULAR = 2
    GUESS_FACTOR = 3
    NEAREST_NEIGHBOUR = 4


GUNS, MOVEMENTS = len(Gun), len(Movement)
VETERAN = GUNS + MOVEMENTS
"""It surfs two waves, and has a gun that learns."""
NAMES = (*(it.name.lower().replace("_", "-") for it in (*Gun, *Movement)), "veteran")


class Style(Record):
    gun: int
    gait: Gait
    lead: float
    """The share of the factor at which a gun with no memory fires."""
    scatter: float
    strangest: float
    """It fires head-on if no past wave is as near as this, as a table does in an empty segment."""
    power: float
    thrift: float
    """It fires no more than this share of its energy."""


@routine
def draw(it: Duellist, style: Style, family: int, stream: Stream) -> None:
    """A family fixes the gun or the movement, and the other is drawn.

    Further lots in each draw go to the kinds that are commonest in the RoboRumble.
    """
    style.gun = family if family < GUNS else below(stream, GUNS + 2)
    movement = family - GUNS if family >= GUNS else below(stream, MOVEMENTS + 4)
    if style.gun >= GUNS or family == VETERAN:
        style.gun = Gun.GUESS_FACTOR.value + below(stream, 2)
    if movement >= MOVEMENTS:
        is_surfer = family == VETERAN or movement > MOVEMENTS + 1
        movement = Movement.SURFER.value if is_surfer else Movement.WANDERER.value
    gaits.draw(style.gait, movement, stream)
    style.lead = 1.0 if uniform(stream) < 0.6 else between(stream, 0.3, 1.0)
    style.scatter = 0.2 * uniform(stream) ** 5
    is_table = style.gun == Gun.GUESS_FACTOR and uniform(stream) < 0.7
    style.strangest = 0.45 if is_table else math.inf
    style.power = between(stream, 1.5, 3.0 if style.gun < Gun.GUESS_FACTOR else 2.2)
    style.power = style.power if uniform(stream) < 0.85 else between(stream, 0.3, 1.5)
    style.thrift = between(stream, 0.03, 0.3)

    tactics, is_veteran = it.tactics, family == VETERAN
    tactics.distance = between(stream, 450.0 if is_veteran else 250.0, 700.0)
    tactics.probe = between(stream, 70.0, 180.0)
    legs = LEGS if is_veteran and uniform(stream) < 0.5 else 3 - (uniform(stream) < 0.4)
    tactics.legs = legs * (movement == Movement.SURFER)
    tactics.foresight = between(stream, 0.2, 0.7) if is_veteran or uniform(stream) < 0.3 else 0.0
    tactics.has_shadows = is_veteran and uniform(stream) < 0.5
    _draw_gun(it.outgoing, style.gun, stream)
    _draw_surfing(it.incoming, is_veteran, stream)


@kernel
def _draw_gun(volley: Volley, gun: int, stream: Stream) -> None:
    count = 0 if gun < Gun.GUESS_FACTOR else 1 + below(stream, 3)
    volley.adapts = count > 1 and uniform(stream) < 0.5
    for number in range(VIEWS):
        view = volley.views[number]
        volley.trust[number] = view.prior = 1.0 / count if number < count else 0.0
        if number < count:
            _draw_view(view, below(stream, 2), gun == Gun.GUESS_FACTOR, stream)


@kernel
def _draw_surfing(volley: Volley, is_veteran: bool, stream: Stream) -> None:
    """It shuns head-on fire and past hits. A flattener also shuns where it has been.

    One that does not learn shuns the fire of guns with no memory instead.
    """
    count = 2 + (2 + below(stream, 3) if is_veteran else below(stream, 2))
    flattening = between(stream, 0.2, 1.5) if uniform(stream) < 0.3 + 0.4 * is_veteran else 0.0
    volley.adapts = is_veteran and uniform(stream) < 0.3
    learns = is_veteran or uniform(stream) < 0.7
    for number in range(1, VIEWS):
        view, flattens = volley.views[number], number % 3 == 2 and flattening > 0.0
        view.prior = (flattening if flattens else 1.0) / count if number < count else 0.0
        volley.trust[number] = view.prior
        basis = below(stream, 2) if flattens else Basis.BULLETS.value
        _draw_view(view, basis, uniform(stream) < 0.5, stream)
        view.blur = between(stream, 0.5, 0.85)
        if not learns:
            view.basis = Basis.HEAD_ON.value + below(stream, 4)
    volley.trust[0] = between(stream, 0.01, 0.05 if learns else 1.0)


@kernel
def _draw_view(view: View, basis: int, is_segmented: bool, stream: Stream) -> None:
    view.basis, view.is_segmented, view.is_peaked = basis % MEMORIES, is_segmented, False
    view.by_room = not is_segmented and uniform(stream) < 0.6
    view.focus, view.blur = 1 + below(stream, 6), between(stream, 0.0, 0.7)
    richness = between(stream, 0.1, 0.6) if is_segmented else between(stream, 0.4, 1.0)
    for attribute in range(ATTRIBUTES - 1):
        is_used = uniform(stream) < richness + 0.5 * (attribute < 2)
        view.weights[attribute] = between(stream, 1.5 if is_segmented else 0.3, 5.0) * is_used
    view.weights[ATTRIBUTES - 1] = 0.01 + 3.0 * uniform(stream) ** 4


@kernel
def play(it: Duellist, style: Style, field: Parameters, me: Robot, stream: Stream) -> None:
    enemy = it.enemy.poses[slot(it.turn)]
    distance = length(enemy.place - me.position)
    if style.gait.movement == Movement.SURFER:
        paths.offer_paths(it, field, me)
        it.taken = it.paths[paths.cheapest_path(it)]
    else:
        gaits.drive(it, style.gait, field, me, stream)
    piloting.ready_gun(it, field, me)
    factor = _factor(it, style, field, stream) if it.chooses_aim else 0.0
    power = 3.0 if distance < 150.0 else min(style.power, max(style.thrift * me.energy, 0.1))
    piloting.command(it, field, me, factor, affordable(power, me, enemy.energy))


@kernel
def _factor(it: Duellist, style: Style, field: Parameters, stream: Stream) -> float:
    if style.gun >= Gun.GUESS_FACTOR:
        aims.offer_aims(it, field)
        if it.outgoing.found.nearest > style.strangest:
            return 0.0
        best = 0
        for number in range(len(it.aims)):
            best = number if it.aims[number].chance > it.aims[best].chance else best
        return it.aims[best].factor + (0.02 + style.scatter) * between(stream, -1.0, 1.0)
    index = next_real(it.outgoing)
    basis, wave = Basis.HEAD_ON.value + style.gun, it.outgoing.waves[index]
    factor = style.lead * guess(basis, wave, field, it.outgoing.targets[index])
    return factor + style.scatter * between(stream, -1.0, 1.0)
