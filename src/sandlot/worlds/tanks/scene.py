"""How a battle is drawn."""

from sandlot.core.scene import Backdrop, Shape, box, disc, line, polygon
from sandlot.engines.robocode.arena import HALF_BOX, Arena, Parameters
from sandlot.engines.robocode.compass import along

_HULLS, _TURRETS = ("#3d8bfd", "#e4572e"), ("#bcd7ff", "#ffc9b8")
_BEAMS = ("#2b3f5c", "#4a3537")
_GROUND, _WALL, _BAR, _ENERGY = "#232b36", "#10151c", "#4a5560", "#80ed99"
_BEAM_LENGTH, _BAR_LENGTH = 70.0, 40.0
_TURNS_A_SECOND = 50.0


def backdrop(field: Parameters) -> Backdrop:
    half, wall = complex(field.width, field.height) / 2.0, 12.0 + 12.0j
    return Backdrop(-wall, 2.0 * half + wall, _WALL, [box(half, half, _GROUND)], _TURNS_A_SECOND)


def figures(arena: Arena) -> list[Shape]:
    """The wedge is where the radar swept, and the bar is energy, up to 100."""
    beams, tanks = [], []
    for seat, robot in enumerate(arena.robots):
        if not robot.alive:
            continue
        at, side = _drawn(arena, robot.position), robot.team
        edges = (at + _BEAM_LENGTH * edge.conjugate() for edge in (robot.last_beam, robot.beam))
        beams.append(polygon([at, *edges], _BEAMS[side]))
        corners = box(0j, complex(HALF_BOX, 0.8 * HALF_BOX), "").points
        bar = at - complex(_BAR_LENGTH / 2.0, 1.7 * HALF_BOX)
        tanks += [
            polygon((at + robot.facing.conjugate() * it for it in corners), _HULLS[side], seat),
            disc(at, 9.0, _TURRETS[side], seat),
            line(at, at + 28.0 * along(robot.gun_heading).conjugate(), 5.0, _TURRETS[side]),
            line(bar, bar + _BAR_LENGTH, 4.0, _BAR),
            line(bar, bar + _BAR_LENGTH * min(robot.energy / 100.0, 1.0), 4.0, _ENERGY),
        ]
    bullets = [
        disc(_drawn(arena, it.position), 2.0 + it.power, _TURRETS[arena.robots[it.owner].team])
        for it in arena.bullets[: arena.round.bullets]
    ]
    return [*beams, *tanks, *bullets]


def _drawn(arena: Arena, place: complex) -> complex:
    return complex(place.real, arena.parameters.height - place.imag)
