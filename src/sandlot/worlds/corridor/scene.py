"""How the corridor is drawn, and how one agent's view of it is."""

from sandlot.core.scene import Backdrop, Shape, box, disc, polygon
from sandlot.worlds.corridor.floor_plan import COMPASS, CORNER, FloorPlan
from sandlot.worlds.corridor.rules import CorridorRules
from sandlot.worlds.corridor.senses import Seen

_WALL, _FLOOR, _CORNER, _UNSEEN = "#2b3a4a", "#f1ede4", "#d5cfc0", "#ffffff"
_GROUPS = ("#1f77b4", "#e4572e")
_TILE = 0.47 + 0.47j
_TICKS_A_SECOND = 10


def backdrop(plan: FloorPlan) -> Backdrop:
    tiles = [box(at, _TILE, _CORNER if it == CORNER else _FLOOR) for at, it in plan.squares.items()]
    margin = 1 + 1j
    return Backdrop(
        plan.top_left - margin, plan.bottom_right + margin, _WALL, tiles, _TICKS_A_SECOND
    )


def figures(game: CorridorRules) -> list[Shape]:
    return [
        shape
        for seat, agent in enumerate(game.agents)
        for shape in _agent(
            game.grid.squares[agent.square].place, COMPASS[agent.facing], agent.group, seat
        )
    ]


def situation(view: dict[complex, Seen], group: int) -> Backdrop:
    """What an agent of `group` sees, drawn with the agent facing up."""
    shapes = [box(0j, _TILE, _FLOOR), *_agent(0j, -1j, group, None)]
    for square, seen in view.items():
        shapes.append(box(square * -1j, _TILE, _WALL if seen == Seen.WALL else _FLOOR))
        if seen >= Seen.CLOCKWISE:
            shapes.append(disc(square * -1j, 0.4, _GROUPS[seen - Seen.CLOCKWISE]))
    return Backdrop(-2.6 - 2.6j, 2.6 + 1.6j, _UNSEEN, shapes, _TICKS_A_SECOND)


def _agent(place: complex, facing: complex, group: int, seat: int | None) -> list[Shape]:
    arrow = (place + facing * corner for corner in (0.3, -0.15 + 0.2j, -0.15 - 0.2j))
    return [disc(place, 0.42, _GROUPS[group], seat), polygon(arrow, "#ffffff")]
