"""How keepaway is drawn."""

from sandlot.core.scene import Backdrop, Shape, box, disc, line
from sandlot.engines.rcss.parameters import CYCLES_A_SECOND
from sandlot.engines.rcss.pitch import Pitch, reach

_MARGIN = 2.5
_SHIRTS = ("#ffd23f", "#e4572e")
_REACHES = ("#74a655", "#6c8352")


def backdrop(size: float) -> Backdrop:
    half = complex(size, size) / 2.0
    region = [box(0j, half + 0.1 + 0.1j, "#eaf4ea"), box(0j, half, "#3f9159")]
    corner = half + complex(_MARGIN, _MARGIN)
    return Backdrop(-corner, corner, "#2f7547", region, CYCLES_A_SECOND)


def figures(pitch: Pitch) -> list[Shape]:
    """Players and ball are larger than life. The pale disc is a player's true reach."""
    reaches, bodies = [], []
    for seat, player in enumerate(pitch.players):
        at = player.position
        reaches.append(disc(at, reach(pitch.parameters, player), _REACHES[player.side], seat))
        bodies.append(disc(at, 0.45, _SHIRTS[player.side], seat))
        bodies.append(line(at, at + 0.45 * player.facing, 0.12, "#22303c"))
    ball = pitch.ball.position
    return [*reaches, *bodies, disc(ball, 0.27, "#22303c"), disc(ball, 0.2, "#ffffff")]
