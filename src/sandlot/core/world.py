"""The contract that every world keeps."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol

from pydantic import Field

from sandlot.core.codec import Codec
from sandlot.core.role import Role
from sandlot.core.scene import Backdrop, Shape
from sandlot.core.settings import Named
from sandlot.core.spaces import MOST_CONTROLS, Feature
from sandlot.jit.records import Doubles, Flags, Floats, Record, Records
from sandlot.maths.streams import Stream

LONGEST_EPISODE = 100_000


class Place(NamedTuple):
    """A seat as Python sees it."""

    name: str
    role: Role
    side: int


class Bounds(NamedTuple):
    low: float
    high: float


ANY_NUMBER, AMOUNT, SHARE = Bounds(-math.inf, math.inf), Bounds(0.0, math.inf), Bounds(0.0, 1.0)


class Metric(NamedTuple):
    name: str
    about: str
    is_share: bool = False
    lowered_by: tuple[str, ...] = ()
    """The roles for which less is better."""
    is_amount: bool = False
    """It is never negative, as a count or a time is not."""

    @property
    def bounds(self) -> Bounds:
        return SHARE if self.is_share else AMOUNT if self.is_amount else ANY_NUMBER


class Lesson(NamedTuple):
    """Variants of a world that teach one way to behave in it."""

    guided: "World"
    """Pays for that behaviour."""
    unguided: "World"
    """Pays for no behaviour in particular."""


class Readers(NamedTuple):
    """What a game's players make use of. The default leaves nothing out."""

    features: bool = True
    states: bool = True
    scripts: Sequence[int] | None = None
    """Those that play, if that is known."""
    only_scripts: bool = False

    def may_play(self, script: int) -> bool:
        return self.scripts is None or script in self.scripts


class Defaults(NamedTuple):
    """See the class variables of `World`."""

    learner: str
    learner_settings: Mapping[str, Mapping[str, Any]]
    ticks: int
    episodes: int
    most_games: int
    copy_episodes: int | None = None
    """For `--vs self` and leagues, if its episodes are long."""


class Seat(Record):
    """What passes between the rules and a seat. The loop clears `reward`, `deciding` and `cut`."""

    controls: Annotated[Floats, MOST_CONTROLS]
    """Its latest action, if that has several parts or is continuous: each head's numbers."""
    action: int
    """Its latest action, if that is one choice."""
    reward: float
    """Earned in this tick."""
    deciding: bool
    """The seat must choose before the next tick."""
    terminated: bool
    truncated: bool
    cut: bool
    """A task ended in this tick, and the seat plays on: what follows is no part of its value."""
    engaged: bool
    """Others are near enough for an encounter to be going on. A world need not say."""


class Rules(Protocol):
    """A game in progress: a `@compiled` NamedTuple whose arrays and records hold all its state.

    `legal[seat, action]` starts each episode with all of the seat's actions allowed.

    Three methods are optional. With `global_features`, `sense_globally(state)` writes them.
    If a role has controls, its scripts write them in `control(seat, script, stream, controls)`.
    With `hindsight_ticks`, `review(seat, values)` may write what actions of one of the seat's
    decisions turned out to be worth. It returns how many ticks ago that was, or -1 for none.
    """

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        """Start an episode that owes nothing to earlier ones, and say who decides."""

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        """Play one tick. Pay the seats, and say which have ended and which must decide."""

    def sense(self, seat: int, features: Floats) -> None:
        """Write what the seat senses. Like `state`, it may be asked at any time, to no effect."""

    def state(self, seat: int) -> int:
        """The seat's situation as one number, for tables."""

    def script(self, seat: int, script: int, stream: Stream) -> int:
        """What a scripted player would choose in this seat."""

    def measure(self, seat: int, metrics: Doubles) -> None:
        """Write the seat's metrics for its episode, which has ended."""


class PlainRules(Rules, Protocol):
    """Rules in Python, whose games are played in other processes."""

    def twin(self, process: int) -> "PlainRules":
        """Another game."""

    def begin_step(self, seats: Records[Seat]) -> None:
        """Told the actions early, many games can step at once."""


class World(Named):
    """A world's settings, and all that follows from them."""

    metrics: ClassVar[tuple[Metric, ...]]
    """The first is the headline."""
    default_opponent: ClassVar[str | None] = None
    """Who fills the opposing seats. With None, the player fills every seat of its role."""
    sides_compete: ClassVar[bool] = True
    """If not, a tournament treats the sides as partners."""
    plays_to_the_limit: ClassVar[bool] = False
    """The time limit is an episode's usual end, and cuts nothing short."""
    measured_at_the_end: ClassVar[bool] = True
    """A seat's metrics may depend on what happens after it has ended."""
    has_encounters: ClassVar[bool] = True
    """False says that the rules never set `Seat.engaged`."""
    is_compiled: ClassVar[bool] = True
    """False if its rules are `PlainRules`."""
    most_games: ClassVar[int] = 1024
    """That a deep learner plays at once."""
    default_learner: ClassVar[str] = "q"
    default_ticks: ClassVar[int] = 1_000_000
    default_episodes: ClassVar[int] = 1000
    """For an evaluation."""
    learner_defaults: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """Settings that suit this world, by learner. `ticks` among them replaces `default_ticks`."""
    learner_schedules: ClassVar[Mapping[str, Mapping[str, float]]] = {}
    """More of them, counted in episodes, as shares of the run's length."""

    time_limit: int = Field(1000, ge=1, le=LONGEST_EPISODE)
    """Ticks after which an episode is cut short."""

    @abstractmethod
    def places(self) -> tuple[Place, ...]: ...

    @abstractmethod
    def new_rules(self) -> Rules: ...

    @abstractmethod
    def backdrop(self) -> Backdrop: ...

    @abstractmethod
    def figures(self, rules: Any) -> list[Shape]:
        """What moves, as it now stands in `rules`, which it only reads."""

    def longest_episode(self) -> int:
        """In ticks."""
        return self.time_limit

    def usual(self) -> Defaults:
        """A world whose settings change what suits it says so here."""
        sizes = self.default_ticks, self.default_episodes, self.most_games
        return Defaults(self.default_learner, self.learner_defaults, *sizes)

    @classmethod
    def settings_to_train(cls, given: Mapping[str, Any], learner: str | None) -> dict[str, Any]:
        """The defaults that differ when this learner, or else the usual one, is to train."""
        return {}

    def hindsight_ticks(self) -> int:
        """The oldest decision that its rules review. With 0, they review none."""
        return 0

    def global_features(self) -> tuple[Feature, ...]:
        """The world's own global state, for critics, if it offers one."""
        return ()

    def state_features(self) -> tuple[Feature, ...]:
        """Its global state, or else what each seat senses, one after another."""
        return self.global_features() or tuple(f for it in self.places() for f in it.role.features)

    def constants(self, rules: Any) -> tuple[Any, ...]:
        """The arrays in `rules` that no game changes, so that many games can share them."""
        return ()

    def lessons(self) -> tuple[Lesson, ...]:
        return ()

    def idle_settings(self, readers: Readers) -> dict[str, str]:
        """Those that can have no effect, given the others, each with the reason."""
        return {}

    def hint_for(self, player: str) -> str:
        """To add to the error, when no player has this name under these settings."""
        return ""

    def script_names(self) -> set[str]:
        return {name for role in self.roles().values() for name in role.scripts}

    def codec(self, seat: int) -> Codec:
        """How a caller's observations and actions are written."""
        return Codec(self.places()[seat].role)

    def roles(self) -> dict[str, Role]:
        return {place.role.name: place.role for place in self.places()}
