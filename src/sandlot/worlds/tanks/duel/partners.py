"""Sparring partners: the families of Robocode's robots, with settings drawn for each battle."""

from enum import IntEnum

from sandlot.engines.robocode.arena import Parameters, Robot
from sandlot.jit.decorators import kernel, routine
from sandlot.jit.records import Record
from sandlot.maths.geometry import length, scaled, with_length
from sandlot.maths.streams import Stream, below, between, uniform
from sandlot.worlds.tanks.duel import aims, paths, piloting
from sandlot.worlds.tanks.duel.driving import Orbit, course_of
from sandlot.worlds.tanks.duel.duellist import LEGS, Duellist
from sandlot.worlds.tanks.duel.forecasts import guess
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


class Movement(IntEnum):
    OSCILLATOR = 0
    WANDERER = 1
    RAMMER = 2
    SURFER = 3


GUNS, MOVEMENTS = len(Gun), len(Movement)
VETERAN = GUNS + MOVEMENTS
"""It surfs two waves, and has a gun that learns."""
NAMES = (*(it.name.lower().replace("_", "-") for it in (*Gun, *Movement)), "veteran")


class Style(Record):
    gun: int
    movement: int
    lead: float
    """The share of the factor at which a gun with no memory fires."""
    scatter: float
    power: float
    thrift: float
    """It fires no more than this share of its energy."""
    stint: float
    """The turns between changes of its way, on average."""
    pauses: float
    """The share of stints for which it stands still."""
    stint_ends: int


@routine
def draw(it: Duellist, style: Style, family: int, stream: Stream) -> None:
    """A family fixes the gun or the movement, and the other is drawn.

    Two further lots in each draw go to the kinds that are commonest in the RoboRumble.
    """
    style.gun = family if family < GUNS else below(stream, GUNS + 2)
    style.movement = family - GUNS if family >= GUNS else below(stream, MOVEMENTS + 2)
    if style.gun >= GUNS or family == VETERAN:
        style.gun = Gun.GUESS_FACTOR.value + below(stream, 2)
    if style.movement >= MOVEMENTS:
        is_surfer = family == VETERAN or style.movement > MOVEMENTS
        style.movement = Movement.SURFER.value if is_surfer else Movement.WANDERER.value
    style.lead = 1.0 if uniform(stream) < 0.6 else between(stream, 0.3, 1.0)
    style.scatter = 0.0 if uniform(stream) < 0.7 else between(stream, 0.0, 0.15)
    style.power = between(stream, 1.5, 3.0 if style.gun < Gun.GUESS_FACTOR else 2.2)
    style.thrift = between(stream, 0.03, 0.3)
    style.stint, style.stint_ends = between(stream, 8.0, 45.0), 0
    style.pauses = 0.0 if uniform(stream) < 0.6 else between(stream, 0.0, 0.5)

    tactics, is_veteran = it.tactics, family == VETERAN
    tactics.distance = between(stream, 450.0 if is_veteran else 250.0, 700.0)
    tactics.legs = (LEGS if is_veteran and uniform(stream) < 0.5 else 3) * (
        style.movement == Movement.SURFER
    )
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
    """It shuns head-on fire and past hits. A flattener also shuns where it has been."""
    count = 2 + (2 + below(stream, 3) if is_veteran else below(stream, 2))
    flattening = between(stream, 0.2, 1.5) if uniform(stream) < 0.3 + 0.4 * is_veteran else 0.0
    volley.adapts = is_veteran and uniform(stream) < 0.3
    for number in range(1, VIEWS):
        view, flattens = volley.views[number], number % 3 == 2 and flattening > 0.0
        view.prior = (flattening if flattens else 1.0) / count if number < count else 0.0
        volley.trust[number] = view.prior
        basis = below(stream, 2) if flattens else Basis.BULLETS.value
        _draw_view(view, basis, uniform(stream) < 0.5, stream)
        view.blur = between(stream, 0.5, 0.85)
    volley.trust[0] = between(stream, 0.01, 0.05)


@kernel
def _draw_view(view: View, basis: int, is_segmented: bool, stream: Stream) -> None:
    view.basis, view.is_segmented, view.is_peaked = basis % MEMORIES, is_segmented, False
    view.by_room = not is_segmented and uniform(stream) < 0.6
    view.focus, view.blur = 1 + below(stream, 6), between(stream, 0.2, 0.7)
    richness = between(stream, 0.1, 0.6) if is_segmented else between(stream, 0.4, 1.0)
    for attribute in range(ATTRIBUTES - 1):
        is_used = uniform(stream) < richness + 0.5 * (attribute < 2)
        view.weights[attribute] = between(stream, 1.5 if is_segmented else 0.3, 5.0) * is_used
    view.weights[ATTRIBUTES - 1] = 0.01 + 3.0 * uniform(stream) ** 4


@kernel
def play(it: Duellist, style: Style, field: Parameters, me: Robot, stream: Stream) -> None:
    enemy = it.enemy.poses[slot(it.turn)]
    distance = length(enemy.place - me.position)
    if style.movement == Movement.SURFER:
        paths.offer_paths(it, field, me)
        it.taken = it.paths[paths.cheapest_path(it)]
    elif style.movement == Movement.RAMMER:
        ahead = enemy.place + scaled(enemy.facing, enemy.velocity * min(distance / 16.0, 10.0))
        it.taken.course, it.taken.is_braking = with_length(ahead - me.position, 1.0), False
    else:
        _change_stint(it, style, stream)
        orbit = Orbit(enemy.place, it.taken.way, paths.slant_for(it, distance))
        it.taken.course = course_of(orbit, field, me.position)
    piloting.ready_gun(it, field, me)
    factor = _factor(it, style, field, stream) if it.chooses_aim else 0.0
    power = 3.0 if distance < 150.0 else min(style.power, max(style.thrift * me.energy, 0.1))
    piloting.command(it, field, me, factor, affordable(power, me, enemy.energy))


@kernel
def _change_stint(it: Duellist, style: Style, stream: Stream) -> None:
    if style.movement == Movement.WANDERER:
        is_over = it.turn == 0 or uniform(stream) * style.stint < 1.0
    else:
        is_over = it.turn == 0 or it.turn >= style.stint_ends
    if is_over:
        style.stint_ends = it.turn + int(style.stint * between(stream, 0.9, 1.1))
        it.taken.is_braking = uniform(stream) < style.pauses
        it.taken.way = it.taken.way if it.taken.is_braking else -it.taken.way


@kernel
def _factor(it: Duellist, style: Style, field: Parameters, stream: Stream) -> float:
    if style.gun >= Gun.GUESS_FACTOR:
        aims.offer_aims(it, field)
        best = 0
        for number in range(len(it.aims)):
            best = number if it.aims[number].chance > it.aims[best].chance else best
        return it.aims[best].factor + between(stream, -0.02, 0.02)
    index = next_real(it.outgoing)
    basis, wave = Basis.HEAD_ON.value + style.gun, it.outgoing.waves[index]
    factor = style.lead * guess(basis, wave, field, it.outgoing.targets[index])
    return factor + style.scatter * between(stream, -1.0, 1.0)
