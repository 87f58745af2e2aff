"""Training in memory: learners seated in a game, and the curve of how they do."""

from collections.abc import Iterator
from functools import cached_property

from sandlot.core.errors import SandlotError
from sandlot.core.game import FOREVER, Episodes, Game, Purpose
from sandlot.core.loop import Pause
from sandlot.core.player import Player, Team, Tensors, Trainee
from sandlot.core.streams import subkey
from sandlot.lab.catalogue import LEARNERS
from sandlot.lab.curve import Curve
from sandlot.lab.pacing import spells
from sandlot.lab.plan import Plan
from sandlot.lab.runs import Checkpoint, Squad, load
from sandlot.lab.seating import fixed_player, seat_players


class Session:
    """Making one checks the plan and compiles nothing."""

    def __init__(self, plan: Plan, checkpoint: Checkpoint | None = None) -> None:
        self.plan, self._checkpoint = plan, checkpoint
        metrics = [metric.name for metric in plan.world.metrics]
        self.curve = checkpoint.curve if checkpoint else Curve(metrics)
        self.trainees: dict[str, Trainee] = {}
        self._seats: dict[str, list[int]] = {}
        self._seating = seat_players(plan.world, plan.terms, self._recruit)

    @cached_property
    def game(self) -> Game:
        game = Game(self.plan.world, self._seating.players, self._seating.lineups)
        game.start(self.plan.terms.seed, Purpose.TRAINING, self.curve.episodes, self.curve.ticks)
        return game

    @property
    def share_done(self) -> float:
        terms = self.plan.terms
        if terms.episodes:
            return min(1.0, self.curve.episodes / terms.episodes)
        return min(1.0, self.curve.ticks / (terms.ticks or FOREVER))

    def play(self) -> Iterator[Episodes]:
        """Train to the end of the budget. Each pause is between episodes, and fit to save."""
        terms, game = self.plan.terms, self.game
        for ticks in spells():
            if self.share_done >= 1.0:
                return
            until_tick = min(self.curve.ticks + ticks, terms.ticks or FOREVER)
            if game.play(terms.episodes or FOREVER, until_tick) == Pause.TEND:
                self._tend()
            played = game.collect()
            self.curve.add(played, self._seating.own_seats)
            yield played

    def checkpoint(self) -> Checkpoint:
        squads = {side: self._squad(side, it.checkpoint()) for side, it in self.trainees.items()}
        return Checkpoint(squads, self.curve)

    def policies(self) -> dict[str, Squad]:
        return {side: self._squad(side, it.policy()) for side, it in self.trainees.items()}

    def _squad(self, side: str, tensors: Tensors) -> Squad:
        seats = self._seats[side]
        return Squad.of(self.plan.world.places()[seats[0]].role, seats, tensors)

    def _tend(self) -> None:
        learning = [n for n, player in enumerate(self.game.players) if player.gamma is not None]
        for index, trainee in zip(learning, self.trainees.values()):
            trainee.tend()
            self.game.seat(index, trainee.player())

    def _recruit(self, name: str | None, seats: list[int]) -> tuple[Player, list[int]]:
        world, learner = self.plan.world, self.plan.learner
        if name is not None and name not in LEARNERS:
            return fixed_player(world, name, seats)
        side = "player" if name is None else "opponent"
        if name not in (None, learner.name):
            raise SandlotError(f"A learning opponent must use the run's learner, {learner.name}.")
        if side in self.trainees:
            raise SandlotError("Only one role can be filled with learning opponents.")
        seed = subkey(self.plan.terms.seed, seats[0])
        team = Team.of(world, seats[0], len(seats))
        self.trainees[side] = learner.trainee(team, seed, self._starting_point(side, seats))
        self._seats[side] = seats
        return self.trainees[side].player(), list(range(len(seats)))

    def _starting_point(self, side: str, seats: list[int]) -> Tensors | None:
        world, init = self.plan.world, self.plan.terms.init
        if self._checkpoint:
            squad = self._checkpoint.squads.get(side)
            if not squad or squad.seats != seats or not squad.fits(world.places()[seats[0]].role):
                raise SandlotError("The run's settings no longer match its checkpoint.")
            return squad.tensors
        if init is None:
            return None
        earlier = load(init)
        if side == "player" or side in earlier.squads:
            return earlier.squad_for(world, seats).tensors
        return None
