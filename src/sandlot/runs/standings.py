"""What a run keeps of its league, and of the round that it has come to."""

from typing import NamedTuple


class Standing(NamedTuple):
    """One opponent. Results are the learner's headline metric against it."""

    name: str
    born: int | None = None
    """For a copy of the learner: the episodes that had been played when it was made."""
    odds: float = 1.0
    episodes: int = 0
    total: float = 0.0
    recent_episodes: float = 0.0
    recent_total: float = 0.0
    recent_squares: float = 0.0
    """Like the two before, with older episodes counting for less."""

    @property
    def recent_mean(self) -> float:
        return self.recent_total / self.recent_episodes


class RoundStart(NamedTuple):
    """A round is the episodes between two updates of a network. It is played again on resuming."""

    episode: int = 0
    tick: int = 0
    decisions_an_episode: float = 0.0
