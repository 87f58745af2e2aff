"""The settings, seats and metrics of tank battles."""

from types import MappingProxyType
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from sandlot.core.role import Role
from sandlot.core.scene import Backdrop, Shape
from sandlot.core.settings import idle_if
from sandlot.core.spaces import Discrete
from sandlot.core.world import LONGEST_EPISODE, Defaults, Metric, Place, Readers, World
from sandlot.engines.robocode.arena import Parameters, new_arena
from sandlot.engines.robocode.dispatch import new_crew
from sandlot.worlds.tanks import scene, senses
from sandlot.worlds.tanks.duel import partners
from sandlot.worlds.tanks.duel.helm import FullHelm
from sandlot.worlds.tanks.duel.hindsight import LONGEST_WAIT
from sandlot.worlds.tanks.duel.senses import BATTLE, HEADS
from sandlot.worlds.tanks.gunnery import SHOTS
from sandlot.worlds.tanks.helm import Helm
from sandlot.worlds.tanks.piloting import CHAPTER_MOVES, MOVES
from sandlot.worlds.tanks.pixels import IMAGE
from sandlot.worlds.tanks.rules import Battle, Berth, TankSettings, TanksRules
from sandlot.worlds.tanks.scripted import HAND_CODED, SCRIPTS

_FINE_ACTIONS = tuple(f"{move}, or shoot {shot}" for move, shot in zip(MOVES, SHOTS, strict=True))
_PARTNERS = {name: HAND_CODED + 1 + family for family, name in enumerate(partners.NAMES)}
_MOVES = MOVES[:CHAPTER_MOVES]
_ROLES = {
    "chapter": Role("tank", senses.CHAPTER_FEATURES, _MOVES, senses.CHAPTER_STATES, SCRIPTS),
    "fine": Role("tank", senses.FINE_FEATURES, _FINE_ACTIONS, senses.FINE_STATES, SCRIPTS),
    "full": Role.of("tank", [BATTLE], HEADS, scripts=SCRIPTS | _PARTNERS),
    "pixels": Role.of(
        "tank", [IMAGE], [Discrete("move", _MOVES)], states=senses.CHAPTER_STATES, scripts=SCRIPTS
    ),
}
_MOST_TURNS = 2_000_000
_TABLES = {"exploration": "epsilon-greedy", "shared": True, "gamma": 0.998, "alpha": 0.07}
_NETWORKS = {"gamma": 0.998, "ticks": 50_000_000}
_FOR_FULL_CONTROLS: dict[str, dict[str, Any]] = {
    "imitate": {"hidden": (64,), "replay": 20_000, "ticks": 500_000},
    "ppo": {"hidden": (64,), "gamma": 0.995, "greedy": True, "ticks": 5_000_000},
}
_FOR_PIXELS = {"hidden": (64,), "batch": 8192, "minibatch": 512, "entropy": 0.003}


class Tanks(World):
    """Tanks fight duels or team battles under Robocode's rules, and see only by radar."""

    name = "tanks"
    metrics = (
        Metric("win_rate", "Rounds in which only its team survived", is_share=True),
        Metric("score_share", "Its team's share of an episode's points", is_share=True),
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
    controls: Literal["chapter", "fine", "full"] = "chapter"
    """Five moves and a scripted gun; nine moves and nine shots; or candidates, in every turn."""
    senses: Literal["features", "pixels"] = "features"
    """With the chapter's controls, a network may see an image of the field instead."""
    rounds: int = Field(1, ge=1, le=200)
    """In an episode. With the full controls, what a tank learns of its enemy lasts through them."""
    width: int = Field(800, ge=400, le=5000)
    """Of the field, in px."""
    height: int = Field(600, ge=400, le=5000)
    """Likewise."""
    energy_reward: float = Field(0.1, ge=-1000.0, le=1000.0)
    """For each point of energy gained, or shot off an enemy. A point lost costs as much."""
    win_reward: float = Field(3.0, ge=-1000.0, le=1000.0)
    """For surviving a won round. Dying costs as much."""
    time_limit: int = Field(10_000, ge=1, le=LONGEST_EPISODE)
    """Turns after which a round is cut short, with no winner."""

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.controls == "full" and self.team_size > 1:
            raise ValueError("The full controls are for duels. Teams need chapter or fine.")
        if self.senses == "pixels" and self.controls != "chapter":
            raise ValueError("Pixels go with the chapter's controls.")
        if self.longest_episode() > _MOST_TURNS:
            raise ValueError(f"rounds times time_limit may be at most {_MOST_TURNS:,} turns.")
        return self

    def places(self) -> tuple[Place, ...]:
        role = _ROLES["pixels" if self.senses == "pixels" else self.controls]
        role = role._replace(autopilots=tuple(it for it in role.scripts if it != "hand-coded"))
        return tuple(
            Place(f"{colour}_{number}", role, side)
            for side, colour in enumerate(("blue", "red"))
            for number in range(self.team_size)
        )

    def new_rules(self) -> TanksRules:
        sides = [place.side for place in self.places()]
        arena = new_arena(self._field(), sides)
        settings = TankSettings.one(
            rounds=self.rounds,
            round_turns=self.time_limit,
            energy_reward=self.energy_reward,
            win_reward=self.win_reward,
        )
        is_fine, sees_pixels = self.controls == "fine", self.senses == "pixels"
        return TanksRules(
            settings=settings,
            battle=Battle.one(),
            arena=arena,
            crew=new_crew(arena),
            berths=Berth.many(len(sides)),
            helm=FullHelm.new()
            if self.controls == "full"
            else Helm.new(sides, fine=is_fine, sees_pixels=sees_pixels),
        )

    def longest_episode(self) -> int:
        return self.rounds * self.time_limit

    def hindsight_ticks(self) -> int:
        return LONGEST_WAIT if self.controls == "full" else 0

    def usual(self) -> Defaults:
        """Long episodes are played in smaller numbers."""
        usual = super().usual()
        if self.controls == "full":
            usual = Defaults(
                "hindsight", _FOR_FULL_CONTROLS, 4_000_000, episodes=100, most_games=48
            )
        elif self.senses == "pixels":
            settings = {**usual.learner_settings}
            settings["ppo"] = {**settings["ppo"], **_FOR_PIXELS}
            usual = usual._replace(learner="ppo", learner_settings=settings)
        copy_episodes = max(50, 500 // self.rounds) if self.rounds > 1 else None
        episodes = max(10, usual.episodes // self.rounds)
        return usual._replace(episodes=episodes, copy_episodes=copy_episodes)

    def hint_for(self, player: str) -> str:
        return " The sparring partners need world.controls=full." * (player in _PARTNERS)

    def idle_settings(self, readers: Readers) -> dict[str, str]:
        only_samples = readers.only_scripts and max(readers.scripts or [HAND_CODED]) < HAND_CODED
        return {
            **idle_if(only_samples, "the sample robots have controls of their own", "controls"),
            **idle_if(not readers.features, "no player reads features", "senses"),
        }

    def _field(self) -> Parameters:
        return Parameters.one(width=self.width, height=self.height, newer=self.rules == "1.11.1")

    def backdrop(self) -> Backdrop:
        return scene.backdrop(self._field())

    def figures(self, rules: TanksRules) -> list[Shape]:
        return scene.figures(rules.arena)
