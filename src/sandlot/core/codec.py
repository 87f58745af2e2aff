"""Between a role's flat arrays, and observations and actions as its environment has them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sandlot.core.role import Role
from sandlot.jit.records import Floats


class Codec:
    """Each method takes one observation or action, or many."""

    def __init__(self, role: Role) -> None:
        self.role = role

    def features(self, observations: Any) -> Floats:
        """They lie along the last axis."""
        if isinstance(observations, Mapping):
            return self.role.joined(observations)
        return np.asarray(observations, np.float32)

    def mask(self, observations: Any) -> Any:
        """The legal actions, as far as the observations tell."""
        return True

    def actions(self, numbers: Floats) -> Any:
        """From `numbers[..., control]`: an integer, or else all of the action's numbers."""
        if controls := self.role.controls():
            low, high, _ = np.array(controls, np.float32).T
            return numbers.clip(low, high)
        return numbers[..., 0].astype(np.int64) if numbers.ndim > 1 else int(numbers[0])
