"""Holds each seat's latest decisions until the world has reviewed them."""

import numpy as np

from sandlot.core.player import Team
from sandlot.jit.records import Floats
from sandlot.runtime.batch_kernels import Row
from sandlot.runtime.rows import Rows


class Reviews:
    """For one episode in each of so many games."""

    def __init__(self, team: Team, games: int) -> None:
        self._shape = shape = games, team.seats, team.hindsight_ticks + 1
        role, size = team.role, int(np.prod(shape))
        self._held = Rows(
            np.zeros(size, Row.dtype),
            np.zeros((size, len(role.features)), np.float32),
            np.zeros((size, len(role.actions)), np.bool_),
            None,
        )
        self._actions = np.zeros((size, max(1, len(role.controls()))), np.float32)

    def matched(self, rows: Rows, actions: Floats) -> tuple[Rows, Floats, Floats]:
        """The decisions that these rows review, their actions, and each action's worth."""
        assert rows.state is not None
        _, seats, span = self._shape
        first, held = (rows.game * seats + rows.seat) * span, self._held
        now = first + rows.tick % span
        held.put(now, rows)
        self._actions[now] = actions
        reviews = rows.state.reshape(len(rows), seats, -1)[np.arange(len(rows)), rows.seat]
        ages = reviews[:, 0].astype(np.int64)
        then = first + (rows.tick - ages) % span
        is_held = (ages >= 0) & (held.tick[then] == rows.tick - ages) & held.deciding[then]
        then = then[is_held]
        return held.take(then), self._actions[then], reviews[is_held, 1 : 1 + held.mask.shape[1]]
