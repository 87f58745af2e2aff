"""A new world: two hunters must reach a hare from both sides at once.

sandlot check examples/own_world.py:Hunt
sandlot train examples/own_world.py:Hunt
"""

from typing import NamedTuple

import numpy as np

from sandlot import kit

STAY, LEFT, RIGHT = range(3)
HARE = 2


@kit.compiled
class HuntRules(NamedTuple):
    """All of a game's state is in arrays. The methods are compiled, and may not make new ones."""

    size: int
    restlessness: float
    squares: np.ndarray
    """The two hunters' and the hare's, on a ring."""

    def reset(self, seats, legal, stream):
        for animal in range(3):
            self.squares[animal] = kit.below(stream, self.size)
        seats[0].deciding = seats[1].deciding = True

    def step(self, seats, legal, stream):
        for hunter in range(2):
            self.move(hunter, seats[hunter].action)
        if kit.uniform(stream) < self.restlessness:
            self.move(HARE, kit.below(stream, 3))
        for seat in seats:
            seat.reward, seat.terminated, seat.deciding = -1.0, self.is_caught(), True

    def move(self, animal, action):
        self.squares[animal] = (self.squares[animal] + (0, -1, 1)[action]) % self.size

    def offset(self, hunter):
        """Squares to the right of the hare, the short way round."""
        half = self.size // 2
        return (self.squares[hunter] - self.squares[HARE] + half) % self.size - half

    def is_caught(self):
        return self.offset(0) * self.offset(1) == -1

    def sense(self, seat, features):
        features[0], features[1] = self.offset(seat), self.offset(1 - seat)

    def state(self, seat):
        return self.offset(seat) % self.size * self.size + self.offset(1 - seat) % self.size

    def script(self, seat, script, stream):
        gap = (1 - 2 * seat) - self.offset(seat)
        return STAY if gap == 0 else RIGHT if gap > 0 else LEFT

    def measure(self, seat, metrics):
        metrics[0] = self.is_caught()


class Hunt(kit.World):
    """Two hunters corner a hare on a ring."""

    metrics = (kit.Metric("catch_rate", "Hunts that ended in a catch", is_share=True),)

    size: int = 15
    """Squares in the ring."""
    restlessness: float = 0.5
    """How often the hare thinks of moving."""
    time_limit: int = 12

    def places(self):
        names = ("own offset", "partner's offset")
        features = tuple(kit.Feature(it, "squares", -self.size, self.size, 2.0) for it in names)
        actions, scripts = ("stay", "left", "right"), {"hand-coded": 0}
        role = kit.Role("hunter", features, actions, self.size**2, scripts)
        return (kit.Place("ann", role, 0), kit.Place("bo", role, 0))

    def new_rules(self):
        return HuntRules(self.size, self.restlessness, np.zeros(3, np.int64))

    def backdrop(self):
        ring = [kit.disc(0, 1.15, "#dfe8d5"), kit.disc(0, 0.85, "#ffffff")]
        return kit.Backdrop(-1.3 - 1.3j, 1.3 + 1.3j, "#ffffff", ring, ticks_a_second=2)

    def figures(self, rules):
        ann, bo, hare = np.exp(2j * np.pi * rules.squares / self.size)
        hunters = [kit.disc(ann, 0.13, "#3d8bfd", seat=0), kit.disc(bo, 0.11, "#e4572e", seat=1)]
        return [*hunters, kit.disc(hare, 0.08, "#8a6d3b")]
