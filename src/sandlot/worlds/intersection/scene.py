"""How the crossing is drawn."""

from sandlot.core.scene import Backdrop, Shape, box, polygon
from sandlot.jit.records import Records
from sandlot.worlds.intersection.cars import HALF_CAR, TICK, Car
from sandlot.worlds.intersection.road import ARM, ARMS, HALF_WIDTH

EXIT_COLOURS = dict(zip(ARMS, ("#ffd23f", "#4cc9f0", "#ff6b6b", "#80ed99")))
_GRASS, _ROAD, _GLASS = "#dfe8d5", "#4a5560", "#1d2730"


def backdrop() -> Backdrop:
    """A bar at each arm's end has the colour of the cars that are bound for it."""
    roads = [box(0j, half, _ROAD) for half in (complex(ARM, HALF_WIDTH), complex(HALF_WIDTH, ARM))]
    ends = [
        _turned_box(arm * (ARM + 0.5), arm, complex(0.5, HALF_WIDTH), it)
        for arm, it in EXIT_COLOURS.items()
    ]
    corner = complex(ARM + 1.0, ARM + 1.0)
    return Backdrop(-corner, corner, _GRASS, [*roads, *ends], 1.0 / TICK)


def figures(cars: Records[Car]) -> list[Shape]:
    shapes = []
    for seat, car in enumerate(cars):
        if car.on_road:
            colour = EXIT_COLOURS[complex(car.exit)]
            shapes.append(_turned_box(car.position, car.facing, HALF_CAR, colour, seat))
            shapes.append(
                _turned_box(car.position + 0.8 * car.facing, car.facing, 0.4 + 0.7j, _GLASS)
            )
    return shapes


def _turned_box(
    centre: complex, facing: complex, half: complex, colour: str, seat: int | None = None
) -> Shape:
    return polygon(
        (centre + facing * corner for corner in box(0j, half, colour).points), colour, seat
    )
