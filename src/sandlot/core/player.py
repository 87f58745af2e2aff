"""The contracts that players and learners keep."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sandlot.core.role import Control, Role
from sandlot.core.settings import Named
from sandlot.core.spaces import Feature
from sandlot.core.world import World
from sandlot.jit.decorators import compiled
from sandlot.jit.records import Flags, Floats, Records
from sandlot.maths.streams import Stream

Tensors: TypeAlias = dict[str, NDArray[Any]]

NO_ACTION = -1


@compiled
class Situation(NamedTuple):
    """What a seat knows when it decides."""

    seat: int
    member: int
    """Which of the player's members sits here: the index of its own weights, if it has any."""
    features: Floats
    state: int
    legal: Flags
    engaged: bool
    """See `Seat.engaged`."""
    first: bool
    """This is the seat's first decision in the episode."""
    everyone: Floats
    """[seat, feature]: what each senses, if the player `reads_everyone`."""
    controls: Floats = np.zeros(0, np.float32)
    """If the role has controls, a compiled policy writes its action here, and returns 0."""
    control_ranges: Records[Control] = Control.many(0)


@compiled
class Transition(NamedTuple):
    """From one of a seat's decisions to its next, or to its end."""

    features: Floats
    state: int
    action: int
    reward: float
    """The rewards of the ticks between, each discounted to the time of `action`."""
    discount: float
    """What the value of `after` is worth: gamma ** ticks, or 0 after a termination or a cut."""
    ticks: int
    after: Situation
    next_action: int
    """The player's choice in `after`. At a time limit it is not played; on termination, none."""
    last: bool
    """The seat's episode is over."""

    def chose_again(self) -> bool:
        """Whether `choose` has been called for `after`."""
        return self.next_action != NO_ACTION


class Policy(Protocol):
    """A `@compiled` NamedTuple that chooses actions."""

    def choose(self, situation: Situation, stream: Stream) -> int: ...


class LearningPolicy(Policy, Protocol):
    """A policy that learns."""

    def begin(self, episode: int, tick: int) -> bool:
        """Get ready for an episode, given how many episodes and ticks have been played.

        False sends the loop back to Python, for `Trainer.update`. Then it asks again.
        """

    def learn(self, transition: Transition) -> None: ...


class Player(NamedTuple):
    """Fills seats: with a policy, with one of the world's scripts, or from outside the loop."""

    policy: Policy | None = None
    script: int | None = None
    gamma: float | None = None
    """The discount a tick, if the policy is to learn, or the player is outside."""
    reads_features: bool = False
    reads_everyone: bool = False
    reads_state: bool = False
    constants: tuple[Any, ...] = ()
    """The arrays of a frozen policy that never change, so that many games can share them."""
    label: str = "a player"
    trains: bool = False
    """It is outside, and is paid as a learner is: after a cut, nothing until it next decides."""

    @property
    def is_outside(self) -> bool:
        return self.policy is None and self.script is None


OUTSIDE = Player()
"""The loop returns to Python for this player's actions."""


class Team(NamedTuple):
    """What a learner is told of its task."""

    role: Role
    members: int
    """How many seats it is trained in."""
    seats: int
    """How many seats the world has."""
    widest: int
    """The most features that any of them has."""
    time_limit: int
    state: tuple[Feature, ...] = ()
    """The world's global state."""
    hindsight_ticks: int = 0
    """The oldest decision that the world reviews."""

    @classmethod
    def of(cls, world: World, seat: int, members: int) -> "Team":
        """The team whose role is that of `seat`."""
        places = world.places()
        widest = max(len(place.role.features) for place in places)
        sizes = members, len(places), widest, world.longest_episode()
        return cls(places[seat].role, *sizes, world.state_features(), world.hindsight_ticks())


def _adopt(cls: type, method: str, *, released_as: str) -> None:
    """A user's class may define a method under the name that the released manual gave."""
    if released_as in vars(cls):
        setattr(cls, method, vars(cls)[released_as])


class Trainer(ABC):
    """A learner at work: the Python side of a `LearningPolicy`."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _adopt(cls, "update", released_as="tend")

    @abstractmethod
    def player(self) -> Player: ...

    @abstractmethod
    def policy(self) -> Tensors:
        """What `Learner.frozen` needs to play."""

    def checkpoint(self) -> Tensors:
        """What `Learner.trainer` needs to go on, between episodes, as if never stopped."""
        return self.policy()

    def update(self, share_done: float = 0.0) -> None:  # noqa: B027
        """Do what compiled code cannot, such as growing a table. `player` may change."""


class Learner(Named):
    """A learning method's settings. It checks any tensors that it is given: kernels do not."""

    reads_features: ClassVar[bool] = True
    """False for one that reads only the table state."""
    trains_controls: ClassVar[bool] = False
    """It can learn an action that has several parts or is continuous."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        _adopt(cls, "trainer", released_as="trainee")

    @abstractmethod
    def trainer(self, team: Team, seed: int, tensors: Tensors | None) -> Trainer:
        """Start afresh, or from a policy or a checkpoint."""

    @abstractmethod
    def frozen(self, team: Team, policy: Tensors) -> Player:
        """A player that plays `policy` and learns no more."""

    def continued(self) -> Self:
        """These settings, for a run that starts from a policy that they trained."""
        return self

    def inherited_from(self, other: "Learner") -> dict[str, Any] | None:
        """Its settings, if it starts from a policy of `other`'s. None if it cannot."""
        if other.name != self.name:
            return None
        return other.continued().model_dump(mode="json", exclude_none=True)

    def own_code(self) -> list[str]:
        """Each `module:Class` that its settings name, players aside."""
        return []

    def advisors(self) -> dict[str, str]:
        """The players whose advice it takes, by the setting that names each."""
        return {}

    def idle_settings(self, world: World, team: Team, *, continued: bool) -> dict[str, str]:
        """Those that can have no effect, given the others, each with the reason."""
        return {}

    def curriculum(self, world: World) -> list[tuple[World, int]]:
        """Variants of `world` to train in before it, each with its number of episodes."""
        return []
