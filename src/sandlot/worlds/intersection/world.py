"""The intersection's settings, seats and metrics."""

from types import MappingProxyType

from pydantic import Field

from sandlot.core.role import Role
from sandlot.core.scene import Backdrop, Shape
from sandlot.core.settings import idle_if
from sandlot.core.world import LONGEST_EPISODE, Lesson, Metric, Place, Readers, World
from sandlot.maths.streams import Stream
from sandlot.worlds.intersection import scene, senses
from sandlot.worlds.intersection.cars import Action, Car
from sandlot.worlds.intersection.rules import IntersectionRules, TripSettings
from sandlot.worlds.intersection.scripted import SCRIPTS

_DRIVER = Role(
    "driver", senses.FEATURES, tuple(it.name.lower() for it in Action), senses.STATES, SCRIPTS
)


class Intersection(World):
    """Cars cross a junction with no lanes, signs or signals, and must find rules of their own."""

    name = "intersection"
    metrics = (
        Metric("arrival_rate", "Trips that reached their target", is_share=True),
        Metric(
            "crash_rate", "Trips that hit a car or a wall, or left by another arm", is_share=True
        ),
        Metric("timeout_rate", "Trips that did neither in time", is_share=True),
        Metric(
            "left_share", "Metres driven in the arms that were left of the middle", is_share=True
        ),
    )
    sides_compete = False
    has_encounters = False
    measured_at_the_end = False
    default_learner = "ppo"
    default_ticks = 9_000_000
    learner_defaults = MappingProxyType(
        {
            "ppo": {
                "hidden": (128, 128),
                "critic_hidden": (64, 64),
                "batch": 65_536,
                "minibatch": 2048,
                "epochs": 1,
                "gamma": 0.992,
                "lesson_episodes": 600,
                "learning_rate": 2e-3,
                "trace_decay": 0.9,
                "entropy": 0.01,
            }
        }
    )

    cars: int = Field(8, ge=2, le=32)
    """How many. A car waits off the road until an arm's end is clear."""
    sensor_noise: float = Field(0.0, ge=0.0, le=senses.RANGE)
    """The standard deviation of each ray's distance, in metres."""
    trips: int = Field(5, ge=1, le=1000)
    """Each car's trips in an episode."""
    trip_ticks: int = Field(300, ge=1, le=LONGEST_EPISODE)
    """Ticks of 0.2 s after which a trip has timed out."""
    arrival_reward: float = Field(10.0, ge=-1000.0, le=1000.0)
    """For reaching the target."""
    crash_reward: float = Field(-200.0, ge=-1000.0, le=1000.0)
    """For a crash, to every car in it."""
    tick_reward: float = Field(-0.03, ge=-1000.0, le=1000.0)
    """For each tick on the road."""
    progress_reward: float = Field(0.4, ge=-1000.0, le=1000.0)
    """Shaping, which the source has not: for each metre nearer the target, along the roads."""
    closeness_reward: float = Field(-0.5, ge=-1000.0, le=1000.0)
    """Shaping too: a tick, at most, for a car within 8 m ahead or behind, or 6 m to either side."""
    head_on_reward: float = Field(-0.6, ge=-1000.0, le=1000.0)
    """Shaping too: a tick, at most, for an oncoming car on the same arm, within 6 m sideways."""
    danger_reward: float = Field(0.0, ge=-1000.0, le=1000.0)
    """Shaping too: a tick, at most, for a course that would graze a car within 1.6 s."""
    time_limit: int = Field(0, ge=0, le=LONGEST_EPISODE)
    """Ticks after which all trips left time out. With 0, twice `trips` times `trip_ticks`."""

    def longest_episode(self) -> int:
        return self.time_limit or min(2 * self.trips * self.trip_ticks, LONGEST_EPISODE)

    def places(self) -> tuple[Place, ...]:
        return tuple(Place(f"car_{seat}", _DRIVER, seat % 2) for seat in range(self.cars))

    def new_rules(self) -> IntersectionRules:
        settings = TripSettings.one(
            **{name: getattr(self, name) for name in TripSettings.dtype.names or ()}
        )
        return IntersectionRules(
            settings, Car.many(self.cars), senses.new_rays(self.cars), Stream.one()
        )

    def lessons(self) -> tuple[Lesson, ...]:
        """Beginners who fear crashes at their full cost learn to park, and never move again."""
        return (Lesson(self.changed({"crash_reward": self.crash_reward / 8.0}), self),)

    def idle_settings(self, readers: Readers) -> dict[str, str]:
        reason = "scripts and tables do not read the rays' distances, and no other player drives"
        return idle_if(not readers.features, reason, "sensor_noise")

    def backdrop(self) -> Backdrop:
        return scene.backdrop()

    def figures(self, rules: IntersectionRules) -> list[Shape]:
        return scene.figures(rules.cars)
