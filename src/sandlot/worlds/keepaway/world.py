"""Keepaway's settings, seats and metrics."""

from types import MappingProxyType
from typing import Literal

import numpy as np
from pydantic import Field

from sandlot.core.scene import Backdrop, Shape
from sandlot.core.settings import idle_if
from sandlot.core.world import LONGEST_EPISODE, Defaults, Metric, Place, Readers, World
from sandlot.engines.rcss.areas import HALF_WIDTH
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import LEFT, RIGHT, new_pitch
from sandlot.worlds.football.sight import SightName, new_sight
from sandlot.worlds.keepaway import scene
from sandlot.worlds.keepaway.conduct import Race
from sandlot.worlds.keepaway.errands import Errand
from sandlot.worlds.keepaway.full_controls import FullControls
from sandlot.worlds.keepaway.paper_controls import PaperControls
from sandlot.worlds.keepaway.positioning import SPOTS
from sandlot.worlds.keepaway.roles import full_roles, papers_roles
from sandlot.worlds.keepaway.rules import KeepawayRules, Tally

_BENCHMARK_STAMINA_GAIN = 3500.0
_FOR_FULL_CONTROLS = {
    "ppo": {
        "hidden": (128, 64),
        "team_reward": True,
        "batch": 32_768,
        "epochs": 1,
        "gamma": 0.98,
        "trace_decay": 0.9,
        "learning_rate": 2e-3,
        "entropy": 0.005,
        "greedy": True,
    },
}


class Keepaway(World):
    """Keepers pass a ball within a square for as long as they can, and takers try to win it."""

    name = "keepaway"
    metrics = (
        Metric(
            "hold_seconds",
            "How long the keepers kept the ball",
            lowered_by=("taker",),
            is_amount=True,
        ),
        Metric("passes", "Times that the ball went from one keeper to another", is_amount=True),
        Metric("out_rate", "Episodes that ended with the ball outside the region", is_share=True),
        Metric(
            "drop_balls",
            "Times that the referee cleared the players from a stuck ball",
            is_amount=True,
        ),
    )
    default_opponent = "hand-coded"
    has_encounters = False
    default_learner = "sarsa"
    default_ticks = 10_000_000
    learner_defaults = MappingProxyType(
        {
            "sarsa": {"gamma": 1.0, "state_share": 0.98},
            "ppo": {
                "critic_hidden": (64, 64),
                "gamma": 0.998,
                "greedy": True,
                "learning_rate": 1e-3,
                "entropy": 0.003,
                "ticks": 10_000_000,
            },
        }
    )

    keepers: int = Field(3, ge=2, le=11)
    """How many keep the ball."""
    takers: int = Field(2, ge=1, le=11)
    """How many try to win it."""
    size: float = Field(20.0, ge=10.0, le=2 * HALF_WIDTH)
    """The side of the square region, in metres."""
    sight: SightName = "exact"
    """The true state; all round, as the benchmark's players see; or a real player's senses."""
    controls: Literal["paper", "full"] = "paper"
    """The paper's actions and features; or candidates, for any numbers of players."""
    off_ball: bool = False
    """Keepers without the ball choose where to run. It brings the full controls with it."""
    visible_angle: float = Field(90.0, ge=30.0, le=360.0)
    """The server's parameter, for limited sight. A player's view is two thirds of it."""
    dropped_commands: float = Field(0.0, ge=0.0, le=1.0)
    """The share of commands that never reach the server."""
    time_limit: int = Field(3000, ge=1, le=LONGEST_EPISODE)
    """Ticks of 0.1 s after which an episode is cut short."""

    @property
    def is_full(self) -> bool:
        return self.controls == "full" or self.off_ball

    def usual(self) -> Defaults:
        return (
            Defaults("ppo", _FOR_FULL_CONTROLS, 3_000_000, 1000, 1024)
            if self.is_full
            else super().usual()
        )

    def places(self) -> tuple[Place, ...]:
        keeper, taker = (
            full_roles(self.keepers)
            if self.is_full
            else papers_roles(self.keepers, self.takers, self.size)
        )
        return (
            *(Place(f"keeper_{number}", keeper, LEFT) for number in range(self.keepers)),
            *(Place(f"taker_{number}", taker, RIGHT) for number in range(self.takers)),
        )

    def new_rules(self) -> KeepawayRules:
        parameters = Parameters.one(
            keepaway_length=self.size,
            keepaway_width=self.size,
            visible_angle=self.visible_angle,
            stamina_inc_max=_BENCHMARK_STAMINA_GAIN,
            stamina_capacity=-1.0,  # or takers would tire for good, as the paper's never did
            half_time=-1,
        )
        pitch = new_pitch(parameters, self.keepers, self.takers)
        players = len(pitch.players)
        paper = PaperControls(
            keepers=self.keepers,
            race=Race.one(),
            receivers=np.zeros(self.keepers, np.int64),
            order=np.zeros(players, np.int64),
            crowding=np.zeros(SPOTS, np.float32),
        )
        return KeepawayRules(
            keepers=self.keepers,
            dropped_commands=self.dropped_commands,
            pitch=pitch,
            sight=new_sight(pitch, self.sight),
            tally=Tally.one(),
            controls=FullControls(paper, self.off_ball, Errand.many(players))
            if self.is_full
            else paper,
        )

    def idle_settings(self, readers: Readers) -> dict[str, str]:
        return idle_if(self.sight != "limited", "it is for world.sight=limited", "visible_angle")

    def backdrop(self) -> Backdrop:
        return scene.backdrop(self.size)

    def figures(self, rules: KeepawayRules) -> list[Shape]:
        return scene.figures(rules.pitch)
