"""The settings, seats and metrics of tank battles."""

from types import MappingProxyType
from typing import Literal

from pydantic import Field

from sandlot.core.role import Role
from sandlot.core.scene import Backdrop, Shape
from sandlot.core.settings import idle_if
from sandlot.core.world import LONGEST_EPISODE, Metric, Place, Readers, World
from sandlot.engines.robocode.arena import Parameters, new_arena
from sandlot.engines.robocode.dispatch import new_crew
from sandlot.worlds.tanks import scene, senses
from sandlot.worlds.tanks.gunnery import SHOTS
from sandlot.worlds.tanks.piloting import CHAPTER_MOVES, MOVES
from sandlot.worlds.tanks.radar import Contact, Pilot
from sandlot.worlds.tanks.rules import Berth, TankSettings, TanksRules
from sandlot.worlds.tanks.scripted import HAND_CODED, SCRIPTS

_FINE_ACTIONS = tuple(f"{move}, or shoot {shot}" for move, shot in zip(MOVES, SHOTS, strict=True))
_SAMPLES = tuple(name for name, script in SCRIPTS.items() if script != HAND_CODED)
_ROLES = {
    controls: Role("tank", features, actions, states, SCRIPTS, autopilots=_SAMPLES)
    for controls, features, actions, states in (
        ("chapter", senses.CHAPTER_FEATURES, MOVES[:CHAPTER_MOVES], senses.CHAPTER_STATES),
        ("fine", senses.FINE_FEATURES, _FINE_ACTIONS, senses.FINE_STATES),
    )
}
_TABLES = {"exploration": "epsilon-greedy", "shared": True, "gamma": 0.998, "alpha": 0.07}
_NETWORKS = {"gamma": 0.998, "ticks": 50_000_000}


class Tanks(World):
    """Tanks fight duels or team battles under Robocode's rules, and see only by radar."""

    name = "tanks"
    metrics = (
        Metric("win_rate", "Rounds in which only its team survived", is_share=True),
        Metric("score_share", "Its team's share of a round's points", is_share=True),
        Metric("turns", "How long a round lasted", is_amount=True),
        Metric("score", "Its team's points in a round", is_amount=True),
    )
    default_opponent = "spinbot"
    has_encounters = False
    default_learner = "q"
    default_ticks = 150_000_000
    learner_defaults = MappingProxyType(
        {
            "q": {
                **_TABLES,
                "alpha": 0.15,
                "alpha_halving_ticks": 30_000_000,
                "gamma": 0.999,
                "epsilon": 0.3,
            },
            "meta": _TABLES,
            "sarsa": {"gamma": 0.998, "epsilon": 0.1, "alpha": 0.02, "ticks": 30_000_000},
            "q-net": _NETWORKS,
            "autoencoder": _NETWORKS,
            "ppo": {
                "hidden": (64, 64),
                "gamma": 0.995,
                "trace_decay": 0.9,
                "learning_rate": 2e-3,
                "greedy": True,
                "ticks": 50_000_000,
            },
        }
    )

    team_size: int = Field(1, ge=1, le=5)
    """Tanks on each side. In a team, the first is the leader."""
    rules: Literal["1.9.3.9", "1.11.1"] = "1.9.3.9"
    """The version of Robocode. They differ in rams, and in hitting two walls at once."""
    controls: Literal["chapter", "fine"] = "chapter"
    """Five moves and a scripted gun; or nine moves, and the aim and power of each shot."""
    energy_reward: float = Field(0.1, ge=-1000.0, le=1000.0)
    """For each point of energy gained, or shot off an enemy. A point lost costs as much."""
    win_reward: float = Field(3.0, ge=-1000.0, le=1000.0)
    """For surviving a won round. Dying costs as much."""
    time_limit: int = Field(10_000, ge=1, le=LONGEST_EPISODE)
    """Turns after which a round is cut short, with no winner."""

    def places(self) -> tuple[Place, ...]:
        return tuple(
            Place(f"{colour}_{number}", _ROLES[self.controls], side)
            for side, colour in enumerate(("blue", "red"))
            for number in range(self.team_size)
        )

    def new_rules(self) -> TanksRules:
        sides = [place.side for place in self.places()]
        arena = new_arena(Parameters.one(newer=self.rules == "1.11.1"), sides)
        settings = TankSettings.one(
            fine=self.controls == "fine",
            energy_reward=self.energy_reward,
            win_reward=self.win_reward,
        )
        mates = [own == other for own in sides for other in sides]
        return TanksRules(
            settings=settings,
            arena=arena,
            crew=new_crew(arena),
            berths=Berth.many(len(sides)),
            pilots=Pilot.many(len(sides)),
            contacts=Contact.many(len(mates), mate=mates),
        )

    def idle_settings(self, readers: Readers) -> dict[str, str]:
        only_samples = readers.only_scripts and not readers.may_play(HAND_CODED)
        return idle_if(only_samples, "the sample robots have controls of their own", "controls")

    def backdrop(self) -> Backdrop:
        return scene.backdrop(Parameters.one())

    def figures(self, rules: TanksRules) -> list[Shape]:
        return scene.figures(rules.arena)
