"""Soccer's settings, seats and metrics."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, Literal

from pydantic import Field, field_validator

from sandlot.core.scene import Backdrop, Shape
from sandlot.core.settings import idle_if, text_or_file
from sandlot.core.spaces import Feature
from sandlot.core.world import LONGEST_EPISODE, Defaults, Lesson, Metric, Place, Readers, World
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import new_pitch
from sandlot.engines.rcss.player_types import TYPES, PlayerType
from sandlot.files.matrices import matrix_text, parse_matrix
from sandlot.worlds.football.sight import SightName, new_sight
from sandlot.worlds.soccer import global_state, headings, scene, scripted, senses
from sandlot.worlds.soccer.candidates import MOST, Candidate
from sandlot.worlds.soccer.coaching import Bench
from sandlot.worlds.soccer.formation import new_minds
from sandlot.worlds.soccer.mind import Attack, Line
from sandlot.worlds.soccer.roles import FULL_ROLE, papers_role
from sandlot.worlds.soccer.rules import Ledger, Racing, SoccerRules, SoccerSettings
from sandlot.worlds.soccer.tactics import Tactics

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
_ONLY_THE_PAPERS = {"reward", "matrix", "defending"}
_FOR_FULL_CONTROLS: dict[str, dict[str, Any]] = {
    "imitate": {"network": "attention", "hidden": (64,), "replay": 30_000, "ticks": 1_000_000},
    "ppo": {
        "network": "attention",
        "hidden": (64,),
        "critic_hidden": (128, 64),
        "central_critic": True,
        "team_reward": True,
        "gamma": 0.997,
        "trace_decay": 0.7,
        "learning_rate": 2e-3,
        "minibatch": 512,
        "batch": 8192,
        "epochs": 1,
        "greedy": True,
    },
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
    controls: Literal["paper", "full"] = "paper"
    """The paper's six actions; or candidates, which `train` gives a network by default."""
    off_ball: bool = False
    """With the full controls, players near the ball also choose their runs, and how to defend."""
    reward: Literal["matrix", "goals"] = "matrix"
    """With the paper's controls, the matrix may pay each choice. Otherwise goals are paid."""
    matrix: str = Field(REWARDS, validate_default=True)
    """Six rows, for the states, of six rewards, for the actions; or a file that holds them."""
    progress_reward: float = Field(0.0, ge=-1000.0, le=1000.0)
    """Shaping, for everyone: for each metre that the ball moves up the pitch in open play."""
    imitation_reward: float = Field(0.0, ge=-1000.0, le=1000.0)
    """Shaping: what it costs to choose otherwise than `hand-coded` would."""
    defending: bool = False
    """With the paper's controls, the two players nearest the ball also choose how to defend."""
    half_seconds: int = Field(300, ge=1, le=3000)
    """The length of each half. A tick is 0.1 s, and the clock stands after goals and faults."""
    time_limit: int = Field(0, ge=0, le=LONGEST_EPISODE)
    """Ticks after which a match is cut short. With 0, it has room for its halves and stoppages."""

    @field_validator("matrix")
    @classmethod
    def _read_matrix(cls, given: str) -> str:
        return matrix_text(parse_matrix(text_or_file(given), headings.STATES, headings.ACTIONS))

    @classmethod
    def settings_to_train(cls, given: Mapping[str, Any], learner: str | None) -> dict[str, Any]:
        """A network gets the full controls, unless a setting speaks of the paper's."""
        is_papers = given.keys() & _ONLY_THE_PAPERS
        return {"controls": "full"} if learner in (None, "ppo", "imitate") and not is_papers else {}

    def usual(self) -> Defaults:
        if self.controls == "paper":
            return super().usual()
        return Defaults("ppo", _FOR_FULL_CONTROLS, 15_000_000, 100, 256, copy_episodes=1000)

    def hint_for(self, player: str) -> str:
        return f" The {player} need world.controls=full." * (player in scripted.FOR_FULL_CONTROLS)

    def global_features(self) -> tuple[Feature, ...]:
        return global_state.FEATURES if self.controls == "full" else ()

    def longest_episode(self) -> int:
        return self.time_limit or max(10_000, 100 * self.half_seconds // 3)

    def places(self) -> tuple[Place, ...]:
        role = FULL_ROLE if self.controls == "full" else papers_role(self.defending)
        return tuple(
            Place(f"{team}_{self.team_size - index}", role, side)
            for side, team in enumerate(("left", "right"))
            for index in range(self.team_size)
        )

    def new_rules(self) -> SoccerRules:
        size, minds = self.team_size, new_minds([self.team_size] * 2)
        is_full = self.controls == "full"
        pitch = new_pitch(Parameters.one(half_time=self.half_seconds), size, size)
        for player, mind in zip(pitch.players, minds):
            player.goalie = mind.line == Line.GOAL
        settings = SoccerSettings.one(
            paid_by_matrix=self.reward == "matrix" and not is_full,
            progress_reward=self.progress_reward,
            imitation_reward=self.imitation_reward,
            defending=self.defending and not is_full,
            off_ball=self.off_ball and is_full,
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
            styles=scripted.new_styles(with_mixtures=is_full),
            races=Racing.many(4 * size),
            candidates=Candidate.many(2 * size * MOST * is_full),
        )

    def lessons(self) -> tuple[Lesson, ...]:
        """Beginners learn that shooting loses the ball, and then never score."""
        return (Lesson(self.changed({"imitation_reward": 1.0}), self),)

    def idle_settings(self, readers: Readers) -> dict[str, str]:
        if self.controls == "full":
            papers = _ONLY_THE_PAPERS - (
                {"matrix"} if readers.may_play(scripted.BEST_PAID) else set()
            )
            return dict.fromkeys(sorted(papers), "it is for world.controls=paper")
        unread = self.reward != "matrix" and not readers.may_play(scripted.BEST_PAID)
        return {
            **idle_if(unread, "it is for world.reward=matrix, or the team best-paid", "matrix"),
            "off_ball": "it is for world.controls=full",
        }

    def backdrop(self) -> Backdrop:
        return scene.backdrop()

    def figures(self, rules: SoccerRules) -> list[Shape]:
        return scene.figures(rules.pitch)
