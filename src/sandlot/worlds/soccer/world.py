"""Soccer's settings, seats and metrics."""

from types import MappingProxyType
from typing import Literal

from pydantic import Field, field_validator

from sandlot.core.role import Role
from sandlot.core.scene import Backdrop, Shape
from sandlot.core.settings import idle_if, text_or_file
from sandlot.core.world import LONGEST_EPISODE, Lesson, Metric, Place, Readers, World
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import new_pitch
from sandlot.engines.rcss.player_types import TYPES, PlayerType
from sandlot.files.matrices import matrix_text, parse_matrix
from sandlot.worlds.football.sight import SightName, new_sight
from sandlot.worlds.soccer import headings, scene, scripted, senses
from sandlot.worlds.soccer.coaching import Bench
from sandlot.worlds.soccer.formation import new_minds
from sandlot.worlds.soccer.mind import Attack, Defence, Line, Tactics
from sandlot.worlds.soccer.rules import Ledger, Racing, RewardSettings, SoccerRules

REWARDS = """\
 0   0   5   5  -1  -1
 5   0   0   0  -1  -1
 0   0   5   0  10  -1
10   5   0   0   5  -1
 0   0   5   0   5  20
10   5   0   0   0  20
"""
_SHAPE = (len(senses.STATES), len(Attack))
_BLACKBOARD = {
    "alpha": 0.95,
    "gamma": 1.0,
    "decision_gamma": 0.95,
    "shared": True,
    "exploration": "epsilon-greedy",
}


class Soccer(World):
    """Two teams play a match under rcssserver's rules. The player on the ball decides."""

    name = "soccer"
    metrics = (
        Metric("goal_difference", "Goals scored less goals conceded"),
        Metric("win_rate", "Matches won", is_share=True),
        Metric("goals", "Goals by both teams", is_amount=True),
        Metric("restart_timeout_rate", "Restarts, of either team, never taken", is_share=True),
    )
    default_opponent = "hand-coded"
    has_encounters = False
    default_learner = "q"
    default_ticks = 600_000
    default_episodes = 100
    learner_defaults = MappingProxyType(
        {
            "q": _BLACKBOARD,
            "ppo": {
                "hidden": (64, 64),
                "gamma": 0.99,
                "learning_rate": 3e-3,
                "entropy": 0.02,
                "trace_decay": 0.8,
                "lesson_episodes": 150,
                "greedy": True,
                "ticks": 60_000_000,
            },
        }
    )

    team_size: int = Field(11, ge=1, le=11)
    """Players on each side. With two or more, the last keeps goal."""
    sight: SightName = "exact"
    """The true state; all round, but rounded as the server rounds; or a real player's senses."""
    player_types: bool = True
    """Each match has 18 types, from which the coaches choose. Otherwise all players are alike."""
    reward: Literal["matrix", "goals"] = "matrix"
    """Each choice on the ball is paid from the matrix; or everyone gets 1 a goal, and -1."""
    matrix: str = REWARDS
    """Six rows, for the states, of six rewards, for the actions; or a file that holds them."""
    progress_reward: float = Field(0.0, ge=-1000.0, le=1000.0)
    """Shaping, for everyone: for each metre that the ball moves up the pitch in open play."""
    imitation_reward: float = Field(0.0, ge=-1000.0, le=1000.0)
    """Shaping: what it costs to choose otherwise than `hand-coded` would."""
    defending: bool = False
    """The two players nearest the ball also decide when the opponents have it."""
    half_seconds: int = Field(300, ge=1, le=3000)
    """The length of each half. A tick is 0.1 s, and the clock stands after goals and faults."""
    time_limit: int = Field(0, ge=0, le=LONGEST_EPISODE)
    """Ticks after which a match is cut short. With 0, it has room for its halves and stoppages."""

    @field_validator("matrix")
    @classmethod
    def _read_matrix(cls, given: str) -> str:
        return matrix_text(parse_matrix(text_or_file(given), headings.STATES, headings.ACTIONS))

    def longest_episode(self) -> int:
        return self.time_limit or max(10_000, 100 * self.half_seconds // 3)

    def places(self) -> tuple[Place, ...]:
        actions = [it.name.lower().replace("_", " ") for it in Attack]
        if self.defending:
            stances = (it.name.lower().replace("_", " ") for it in Defence)
            actions = [f"{action}; defending, {it}" for action, it in zip(actions, stances)]
        states = len(senses.STATES) * (1 + self.defending)
        role = Role("player", senses.FEATURES, tuple(actions), states, scripted.SCRIPTS)
        return tuple(
            Place(f"{team}_{self.team_size - index}", role, side)
            for side, team in enumerate(("left", "right"))
            for index in range(self.team_size)
        )

    def new_rules(self) -> SoccerRules:
        size, minds = self.team_size, new_minds([self.team_size] * 2)
        pitch = new_pitch(Parameters.one(half_time=self.half_seconds), size, size)
        for player, mind in zip(pitch.players, minds):
            player.goalie = mind.line == Line.GOAL
        settings = RewardSettings.one(
            paid_by_matrix=self.reward == "matrix",
            progress_reward=self.progress_reward,
            imitation_reward=self.imitation_reward,
            defending=self.defending,
        )
        return SoccerRules(
            settings=settings,
            ledger=Ledger.one(),
            matrix=parse_matrix(self.matrix, *_SHAPE),
            pitch=pitch,
            types=PlayerType.many(TYPES * self.player_types),
            benches=Bench.many(2),
            sight=new_sight(pitch, self.sight, is_gaussian=True),
            minds=minds,
            tactics=Tactics.many(2),
            styles=scripted.new_styles(),
            races=Racing.many(4 * size),
        )

    def lessons(self) -> tuple[Lesson, ...]:
        """Beginners learn that shooting loses the ball, and then never score."""
        return (Lesson(self.changed({"imitation_reward": 1.0}), self),)

    def idle_settings(self, readers: Readers) -> dict[str, str]:
        unread = self.reward != "matrix" and not readers.may_play(scripted.BEST_PAID)
        return idle_if(unread, "it is for world.reward=matrix, or the team best-paid", "matrix")

    def backdrop(self) -> Backdrop:
        return scene.backdrop()

    def figures(self, rules: SoccerRules) -> list[Shape]:
        return scene.figures(rules.pitch)
