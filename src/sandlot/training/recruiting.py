"""Fills a training's seats: with trainers, from where they start, and with fixed players."""

import logging
import operator
from collections.abc import Mapping
from pathlib import Path

from sandlot.core.player import Player, Team, Tensors, Trainer
from sandlot.core.tensors import MisfitError
from sandlot.core.world import World
from sandlot.errors import SandlotError
from sandlot.evaluation.seating import fixed_player, seat_players
from sandlot.learners.classic.q_table import QLearning
from sandlot.learners.deep.in_loop import InLoop
from sandlot.learners.deep.mixing.settings import Mixing
from sandlot.learners.deep.settings import BatchTrainer, DeepLearner
from sandlot.maths.streams import subkey
from sandlot.runs.blackboards import read_table
from sandlot.runs.plan import Plan
from sandlot.runs.run import Checkpoint, Squad, load
from sandlot.runs.sources import Source, source_of
from sandlot.runtime.batch import script_of
from sandlot.runtime.random_player import RANDOM
from sandlot.training.league import League, is_copy, opponents_of
from sandlot.training.venues import Advisor, Side, Venue

log = logging.getLogger("sandlot.train")

PLAYER, OPPONENT = "player", "opponent"


class Recruits:
    """`trainers` and `seats` are by side. Each further role that learns is a side of its own."""

    def __init__(
        self, plan: Plan, league: League, checkpoint: Checkpoint | None, *, in_loop: bool
    ) -> None:
        self._plan, self._checkpoint, self._in_loop = plan, checkpoint, in_loop
        self.trainers: dict[str, Trainer] = {}
        self.seats: dict[str, list[int]] = {}
        setup = plan.setup.model_copy(update={"vs": league.names})
        self.seating = seat_players(plan.world, setup, self._recruit)
        teams = sum(side.startswith(PLAYER) for side in self.trainers)
        if isinstance(plan.learner, Mixing) and teams > 1:
            log.warning(
                "%s mixes values within a role, so these %d roles learn as separate teams.",
                plan.learner.name,
                teams,
            )

    def squad(self, side: str, tensors: Tensors) -> Squad:
        seats = self.seats[side]
        return Squad.of(self._plan.world.places()[seats[0]].role, seats, tensors)

    def home(self) -> Venue | None:
        """For a deep learner that plays in batches. The player's side is the first."""
        ranked = sorted(self.trainers.items(), key=lambda it: not it[0].startswith(PLAYER))
        sides = [Side(it, self.seats[side]) for side, it in ranked if isinstance(it, BatchTrainer)]
        if not sides:
            return None
        return Venue(self._plan, self.seating, sides, self._advisor(self._plan.world, sides))

    def venue_for(self, variant: Plan, copies: Mapping[str, Squad]) -> Venue:
        """The same trainers, and the same copies of them, in a variant of the run."""
        world, learner, sides = variant.world, variant.learner, list[Side]()

        def recruit(name: str | None, seats: list[int]) -> tuple[Player, list[int]]:
            if is_copy(name):
                copy = copies.get(str(name))
                return copy.player(learner, world, seats) if copy else (RANDOM, [0] * len(seats))
            if name is not None and source_of(name, world, learner.name) != Source.LEARNER:
                return fixed_player(world, name, seats)
            sides.append(Side(self._trainer_for(world, seats, is_opponent=name is not None), seats))
            return sides[-1].trainer.player(), list(range(len(seats)))

        setup = variant.setup.model_copy(update={"vs": opponents_of(variant)})
        seating = seat_players(world, setup, recruit)
        return Venue(variant, seating, sides, self._advisor(world, sides))

    def _trainer_for(self, world: World, seats: list[int], *, is_opponent: bool) -> BatchTrainer:
        usual, learner, role = self._plan.world, self._plan.learner, world.places()[seats[0]].role
        squads = {side: self.squad(side, {}) for side in self.trainers}
        sides = [side for side, squad in squads.items() if squad.role == role.name]
        if not sides:
            raise SandlotError(f"No {role.name} learns in the run itself.")
        side = min(sides, key=lambda it: it.startswith(PLAYER) == is_opponent)
        trainer = self.trainers[side]
        assert isinstance(trainer, BatchTrainer)
        states = ([it.name for it in each.state_features()] for each in (world, usual))
        if not squads[side].fits(role) or (trainer.needs_state and operator.ne(*states)):
            changes = world.unlike(usual, "world.")
            raise SandlotError(f"With {changes}, the features or actions differ from the run's.")
        is_by_seat = isinstance(learner, Mixing) or not dict(learner).get("shared", True)
        if is_by_seat and len(seats) != len(self.seats[side]):
            raise SandlotError(
                f"It has {len(seats)} seats that learn, and this learner needs the run's "
                f"{len(self.seats[side])}."
            )
        return trainer

    def _advisor(self, world: World, sides: list[Side]) -> Advisor | None:
        learner = self._plan.learner
        for setting, name in learner.advisors().items():
            if len(self.trainers) > 1:
                raise SandlotError(
                    f"{learner.name} trains one role of one side. Fill the other seats with --vs."
                )
            seats = sides[0].seats
            try:
                if source_of(name, world) == Source.SCRIPT:
                    script_of(world.places()[seats[0]].role, name)
                return Advisor(*fixed_player(world, name, seats))
            except SandlotError as error:
                raise SandlotError(f"learner.{setting} is at fault. {error}") from None
        return None

    def _recruit(self, name: str | None, seats: list[int]) -> tuple[Player, list[int]]:
        world, learner = self._plan.world, self._plan.learner
        if is_copy(name):  # until a copy is made
            members = len(self._plan.setup.own_seats(world))
            return RANDOM, [turn % members for turn in range(len(seats))]
        if name is not None and source_of(name, world, learner.name) != Source.LEARNER:
            return fixed_player(world, name, seats)
        if name not in (None, learner.name):
            raise SandlotError(f"A learning opponent must use the run's learner, {learner.name}.")
        side = PLAYER if name is None else OPPONENT
        side += f" {len(self.trainers)}" * (side in self.trainers)
        self.trainers[side], self.seats[side] = self._trainer(side, seats), seats
        return self.trainers[side].player(), list(range(len(seats)))

    def _trainer(self, side: str, seats: list[int]) -> Trainer:
        world, learner, init = self._plan.world, self._plan.learner, self._plan.setup.init
        seed, team = subkey(self._plan.setup.seed, seats[0]), Team.of(world, seats[0], len(seats))
        if team.role.controls() and not learner.trains_controls:
            raise SandlotError(
                f"{learner.name} makes one discrete choice, and a {team.role.name}'s action has "
                "several parts or is continuous. Use --learner ppo."
            )
        start = self._starting_point(side, seats)
        try:
            trainer = learner.trainer(team, seed, start)
        except MisfitError as error:
            if self._checkpoint or init is None:
                raise
            unlike = (
                load(init, self._plan.world.name).plan.learner.unlike(learner, "learner.")
                or "other seats"
            )
            raise SandlotError(f"{error} {init} was trained with {unlike}.") from None
        if self._in_loop and isinstance(trainer, BatchTrainer) and isinstance(learner, DeepLearner):
            return InLoop(trainer, world, seats, learner.batch, seed)
        return trainer

    def _starting_point(self, side: str, seats: list[int]) -> Tensors | None:
        world, learner, init = self._plan.world, self._plan.learner, self._plan.setup.init
        role = world.places()[seats[0]].role
        if self._checkpoint:
            squad = self._checkpoint.squads.get(side)
            if not squad or squad.seats != seats or not squad.fits(role):
                raise SandlotError("The run's settings no longer match its checkpoint.")
            return squad.tensors
        if init is None:
            return None
        if Path(init).is_file():
            if not isinstance(learner, QLearning):
                raise SandlotError(f"{init} is a file, and only the learner q can start from one.")
            return read_table(init, role, 1 if learner.shared else len(seats))
        earlier = load(init, self._plan.world.name)
        # Opponents in the learner's own role start afresh, unless they learned in that run too.
        if role.name == self._plan.setup.role:
            has_learned = side in earlier.squads
        else:
            has_learned = any(it.role == role.name for it in earlier.squads.values())
        return earlier.squad_for(world, seats).tensors if has_learned or side == PLAYER else None
