"""The short way to write a learner: three methods of plain Python."""

from abc import abstractmethod

from pydantic import Field

from sandlot.core.player import Learner, Player, Situation, Team, Tensors, Trainer, Transition
from sandlot.core.tensors import checked
from sandlot.maths.streams import Stream


class PlainLearner(Learner):
    """All that it learns must be in its arrays, changed in place: they are what a run saves."""

    gamma: float = Field(0.99, ge=0.0, le=1.0)
    """The discount a tick."""

    @abstractmethod
    def arrays(self, team: Team) -> Tensors:
        """As they are before any learning."""

    @abstractmethod
    def choose(self, arrays: Tensors, situation: Situation, stream: Stream, learning: bool) -> int:
        """Draw any random numbers from `stream`, and a seed gives the same run."""

    @abstractmethod
    def learn(self, arrays: Tensors, transition: Transition) -> None: ...

    def trainer(self, team: Team, seed: int, tensors: Tensors | None) -> Trainer:
        return _Bound(self, team, tensors, learning=True)

    def frozen(self, team: Team, policy: Tensors) -> Player:
        return _Bound(self, team, policy, learning=False).player()


class _Bound(Trainer):
    def __init__(
        self, learner: PlainLearner, team: Team, saved: Tensors | None, *, learning: bool
    ) -> None:
        self._learner, self._learning = learner, learning
        self._arrays = {
            name: blank if saved is None else checked(saved, name, blank.dtype.type, *blank.shape)
            for name, blank in learner.arrays(team).items()
        }

    def player(self) -> Player:
        gamma = self._learner.gamma if self._learning else None
        label = self._learner.name
        return Player(self, gamma=gamma, reads_features=True, reads_state=True, label=label)

    def policy(self) -> Tensors:
        return self._arrays

    def begin(self, episode: int, tick: int) -> bool:
        return True

    def choose(self, situation: Situation, stream: Stream) -> int:
        return self._learner.choose(self._arrays, situation, stream, self._learning)

    def learn(self, transition: Transition) -> None:
        self._learner.learn(self._arrays, transition)
