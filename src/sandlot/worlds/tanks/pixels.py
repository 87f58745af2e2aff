"""The field as a small image, of what the radar has shown."""

from sandlot.core.spaces import Image
from sandlot.engines.robocode.arena import Parameters
from sandlot.engines.robocode.compass import along
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.records import Floats
from sandlot.maths.geometry import clamp, scaled
from sandlot.worlds.tanks.radar import Cockpit

ROWS, COLUMNS, CHANNELS = 15, 21, 3
IMAGE = Image("field", ROWS, COLUMNS, CHANNELS)
_OWN, _ENEMIES, _MATES = range(CHANNELS)
_TRAIL_TURNS, _TRAIL = 8.0, 0.4


@inline
def paint(cockpit: Cockpit, image: Floats) -> None:
    """Each tank is a dot, with a fainter one behind it that shows how it moves."""
    for index in range(len(image)):
        image[index] = 0.0
    me = cockpit.me
    _tank(image, cockpit.field, _OWN, me.position, scaled(me.facing, me.velocity))
    for it in cockpit.contacts:
        if it.known:
            motion = scaled(along(it.heading), it.velocity)
            _tank(image, cockpit.field, _MATES if it.mate else _ENEMIES, it.place, motion)


@kernel
def _tank(image: Floats, field: Parameters, channel: int, place: complex, motion: complex) -> None:
    _dot(image, field, channel, place, 1.0)
    _dot(image, field, channel, place - scaled(motion, _TRAIL_TURNS), _TRAIL)


@kernel
def _dot(image: Floats, field: Parameters, channel: int, place: complex, light: float) -> None:
    """It is shared among the four nearest pixels, so that small moves show."""
    x = clamp(place.real / field.width, 0.0, 0.999) * (COLUMNS - 1)
    y = clamp(1.0 - place.imag / field.height, 0.0, 0.999) * (ROWS - 1)
    for row in (int(y), int(y) + 1):
        for column in (int(x), int(x) + 1):
            index = (row * COLUMNS + column) * CHANNELS + channel
            share = (1.0 - abs(row - y)) * (1.0 - abs(column - x))
            image[index] = min(image[index] + light * share, 1.0)
