"""One recorded episode: what the viewer and the GIF are both drawn from."""

import base64
from typing import Any, NamedTuple

from sandlot.core.scene import Backdrop, Shape
from sandlot.core.world import Place


class Decision(NamedTuple):
    seat: int
    features: list[float]
    action: int | list[float]
    """A choice, or a role's controls."""


class Frame(NamedTuple):
    shapes: list[Shape]
    decisions: list[Decision]
    rewards: list[float]
    """Each seat's total so far."""


class Footage(NamedTuple):
    title: str
    backdrop: Backdrop
    places: tuple[Place, ...]
    players: list[str]
    frames: list[Frame]
    """The start, and then one a tick."""
    ending: str

    def as_json(self) -> dict[str, Any]:
        """For `viewer.js`."""
        backdrop = self.backdrop
        roles = {
            place.role.name: {
                "features": [[it.name, it.unit] for it in place.role.features],
                "actions": place.role.actions,
            }
            for place in self.places
        }
        seats = [
            {"name": place.name, "role": place.role.name, "player": player}
            for place, player in zip(self.places, self.players)
        ]
        frames = [
            {
                "shapes": [_shape(shape) for shape in frame.shapes],
                "decisions": {
                    it.seat: [it.action, *map(_short, it.features)] for it in frame.decisions
                },
                "rewards": [_short(reward) for reward in frame.rewards],
            }
            for frame in self.frames
        ]
        return {
            "bounds": _flat((backdrop.top_left, backdrop.bottom_right)),
            "colour": backdrop.colour,
            "backdrop": [_shape(shape) for shape in backdrop.shapes],
            "rate": backdrop.ticks_a_second,
            "roles": roles,
            "seats": seats,
            "frames": frames,
        }


def _shape(shape: Shape) -> list[Any]:
    paint = shape.colour or f"data:image/jpeg;base64,{base64.b64encode(shape.jpeg).decode()}"
    return [paint, _short(shape.radius), shape.seat, *_flat(shape.points)]


def _flat(points: tuple[complex, ...]) -> list[float]:
    return [_short(part) for point in points for part in (point.real, point.imag)]


def _short(number: float) -> float:
    rounded = round(float(number), 2)
    return int(rounded) if rounded.is_integer() else rounded
