"""An environment's `render`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandlot.errors import SandlotError, unknown
from sandlot.reports.pictures import Painter
from sandlot.runtime.batch import Batch

RENDER_MODES = ["rgb_array"]


class Camera:
    def __init__(self, batch: Batch, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise unknown("render_mode", str(render_mode), RENDER_MODES)
        backdrop = batch.world.backdrop()
        self.metadata: dict[str, Any] = {
            "render_modes": RENDER_MODES,
            "render_fps": backdrop.ticks_a_second,
        }
        self._batch, self._painter = batch, Painter(backdrop) if render_mode else None

    def shoot(self, game: int = 0) -> NDArray[np.uint8]:
        """The game as it stands, [row, column, (red, green, blue)]."""
        if self._painter is None:
            raise SandlotError('To render, make the environment with render_mode="rgb_array".')
        return np.array(self._painter.paint(self._batch.world.figures(self._batch.rules(game))))
