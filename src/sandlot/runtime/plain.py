"""Lets the compiled loop use a player that is plain Python."""

from numbers import Integral
from typing import Any

import numpy as np

from sandlot.core.player import Situation, Transition
from sandlot.errors import SandlotError
from sandlot.maths.streams import Stream


class Plain:
    """Hands it copies, which it may keep, and checks what it hands back."""

    def __init__(self, player: Any, label: str) -> None:
        self._player, self._label = player, label

    def begin(self, episode: int, tick: int) -> bool:
        return bool(self._player.begin(int(episode), int(tick)))

    def choose(self, situation: Situation, stream: Stream) -> int:
        given = self._player.choose(_copied(situation), stream)
        if len(situation.controls):
            if np.shape(given) != situation.controls.shape:
                count = len(situation.controls)
                raise SandlotError(f"{self._label} chose {given!r}, and must give {count} numbers.")
            situation.controls[:] = given
            return 0
        action = given.item() if hasattr(given, "item") and np.prod(given.shape) == 1 else given
        legal = np.flatnonzero(situation.legal).tolist()
        if not isinstance(action, Integral) or action not in legal:
            raise SandlotError(f"{self._label} chose {given!r}, and must choose from {legal}.")
        return int(action)

    def learn(self, transition: Transition) -> None:
        after = _copied(transition.after)
        self._player.learn(transition._replace(features=transition.features.copy(), after=after))


def _copied(situation: Situation) -> Situation:
    return situation._replace(features=situation.features.copy(), legal=situation.legal.copy())
