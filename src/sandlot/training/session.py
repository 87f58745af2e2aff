"""Training in memory: learners seated in a game, and the curve of how they do."""

import copy
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from sandlot.core.player import Player, Team, Tensors, Trainer
from sandlot.core.tensors import MisfitError
from sandlot.core.world import World
from sandlot.errors import SandlotError
from sandlot.evaluation.seating import Seating, fixed_player, seat_players
from sandlot.learners.classic.q_table import QLearning
from sandlot.learners.classic.state_table import INDEX
from sandlot.maths.streams import subkey
from sandlot.runs.blackboards import read_table
from sandlot.runs.curve import Curve
from sandlot.runs.dependencies import checksums
from sandlot.runs.history import History
from sandlot.runs.plan import Plan, RunSetup
from sandlot.runs.run import Checkpoint, Squad, load
from sandlot.runs.sources import SELF, Source, source_of
from sandlot.runtime.game import FOREVER, Game, Purpose, count_cut_short
from sandlot.runtime.loop import Episodes, Pause
from sandlot.runtime.pacing import spells
from sandlot.runtime.random_player import RANDOM

_COPIES = tuple(f"{SELF} {number}" for number in range(4))
"""The latest copies of the learner. Each new one takes the place of the oldest."""


def update(game: Game, trainers: Iterable[Trainer], share_done: float = 0.0) -> None:
    """Answer `Pause.UPDATE`. `trainers` are those of the game's learning players, in order."""
    learning = [index for index, player in enumerate(game.players) if player.gamma is not None]
    for index, trainer in zip(learning, trainers):
        trainer.update(share_done)
        game.seat(index, trainer.player())


def _with_copies(setup: RunSetup) -> RunSetup:
    """Each opponent as often as there are copies, so that `self` is drawn as often as any other."""
    if SELF not in setup.vs:
        return setup
    names = tuple(it if name == SELF else name for name in setup.vs for it in _COPIES)
    return setup.model_copy(update={"vs": names})


def _substance(squads: dict[str, Squad]) -> bytes:
    """The values that are not zero: a table that has only met states has learned nothing."""
    digest = hashlib.sha256()
    for name, array in (it for squad in squads.values() for it in squad.tensors.items()):
        digest.update(b"" if name in INDEX else array[array != 0].tobytes())
    return digest.digest()


class Session:
    """Making one checks the plan and compiles nothing."""

    def __init__(self, plan: Plan, checkpoint: Checkpoint | None = None) -> None:
        self.plan, self._checkpoint = plan, checkpoint
        metrics = [metric.name for metric in plan.world.metrics]
        self.curve = checkpoint.curve if checkpoint else Curve(metrics)
        self.trainers: dict[str, Trainer] = {}
        self._seats: dict[str, list[int]] = {}
        self.seating = seat_players(plan.world, _with_copies(plan.setup), self._recruit)
        self._curriculum = plan.learner.curriculum(plan.world)
        self._game: Game | None = None
        self._copies: dict[str, Squad] = {}
        for name in _COPIES if SELF in plan.setup.vs else ():
            self._seat_copy(name, checkpoint.squads.get(name) if checkpoint else None)
        earlier = checkpoint.history if checkpoint else History()
        self._cut_short, self._depends_on = earlier.cut_short, sorted(checksums(plan).values())
        self._untrained = None if earlier.has_learned else _substance(self.policies())

    def history(self) -> History:
        if self._untrained is not None and _substance(self.policies()) != self._untrained:
            self._untrained = None
        played = (self.curve.episodes, self.curve.ticks, self._cut_short)
        return History(*played, self._untrained is None, self._depends_on)

    def game(self) -> Game:
        """The game for the next episode, compiled if need be."""
        world, _ = self._stage()
        if self._game is None or self._game.world is not world:
            players = self._game.players if self._game else self.seating.players
            self._game = Game(world, players, self.seating.lineups)
            seed, curve = self.plan.setup.seed, self.curve
            self._game.start(seed, Purpose.TRAINING, curve.episodes, curve.ticks)
        return self._game

    def _stage(self) -> tuple[World, int]:
        """The world that the learner's curriculum has come to, and the episode at which it ends."""
        end = 0
        for world, episodes in self._curriculum:
            end += episodes
            if self.curve.episodes < end:
                return world, end
        return self.plan.world, FOREVER

    @property
    def share_done(self) -> float:
        return History(self.curve.episodes, self.curve.ticks).share_done(self.plan)

    def play(self) -> Iterator[Episodes]:
        """Train to the end of the budget. Each pause is between episodes, and fit to save."""
        setup = self.plan.setup
        for ticks in spells():
            if self.share_done >= 1.0:
                return
            until_tick = min(self.curve.ticks + ticks, setup.ticks or FOREVER)
            game, until_episode = self.game(), min(self._stage()[1], setup.episodes or FOREVER)
            copies = self.curve.episodes // setup.copy_episodes + 1
            next_copy = copies * setup.copy_episodes if self._copies else FOREVER
            until_episode = min(until_episode, next_copy)
            pause, played = game.play(until_episode, until_tick), game.collect()
            self.curve.add(played, self.seating.own_seats)
            self._cut_short += count_cut_short(played, game.world, self.seating.own_seats)
            if pause == Pause.UPDATE:
                update(game, self.trainers.values(), self.share_done)
            if self.curve.episodes == next_copy:
                self._seat_copy(_COPIES[copies % len(_COPIES)])
            yield played

    def _seat_copy(self, name: str, saved: Squad | None = None) -> None:
        squad, world = saved or self.policies()["player"], self.plan.world
        self._copies[name] = squad._replace(tensors=copy.deepcopy(squad.tensors))
        player = self.plan.learner.frozen(
            Team.of(world, squad.seats[0], len(squad.seats)), squad.tensors
        )
        index = self.seating.names.index(name)
        self.seating.players[index] = player
        if self._game:
            self._game.seat(index, player)

    def checkpoint(self) -> Checkpoint:
        squads = {side: self._squad(side, it.checkpoint()) for side, it in self.trainers.items()}
        return Checkpoint(squads | self._copies, self.curve, self.history())

    def policies(self) -> dict[str, Squad]:
        return {side: self._squad(side, it.policy()) for side, it in self.trainers.items()}

    def frozen_seating(self) -> Seating:
        """The seating, with each learner as its saved policy would play."""
        players, world = list(self.seating.players), self.plan.world
        learning = [index for index, player in enumerate(players) if player.gamma is not None]
        for index, squad in zip(learning, self.policies().values()):
            team = Team.of(world, squad.seats[0], len(squad.seats))
            players[index] = self.plan.learner.frozen(team, squad.tensors)
        return self.seating._replace(players=players)

    def _squad(self, side: str, tensors: Tensors) -> Squad:
        seats = self._seats[side]
        return Squad.of(self.plan.world.places()[seats[0]].role, seats, tensors)

    def _recruit(self, name: str | None, seats: list[int]) -> tuple[Player, list[int]]:
        world, learner = self.plan.world, self.plan.learner
        if name in _COPIES:
            places = world.places()
            if "player" not in self._seats or places[seats[0]].role.name != self.plan.setup.role:
                raise SandlotError(f"--vs {SELF} needs opponents that have the learner's role.")
            return RANDOM, [turn % len(self._seats["player"]) for turn in range(len(seats))]
        if name is not None and source_of(name, world, learner.name) != Source.LEARNER:
            return fixed_player(world, name, seats)
        side = "player" if name is None else "opponent"
        if name not in (None, learner.name):
            raise SandlotError(f"A learning opponent must use the run's learner, {learner.name}.")
        if side in self.trainers:
            raise SandlotError("Only one role can be filled with learning opponents.")
        seed = subkey(self.plan.setup.seed, seats[0])
        team = Team.of(world, seats[0], len(seats))
        if team.role.controls():
            raise SandlotError(
                f"{learner.name} makes one discrete choice, and a {team.role.name}'s action has "
                "several parts or is continuous. Train through sandlot.batch_env or an adapter."
            )
        start, init = self._starting_point(side, seats), self.plan.setup.init
        try:
            self.trainers[side] = learner.trainer(team, seed, start)
        except MisfitError as error:
            if self._checkpoint or init is None:
                raise
            unlike = load(init).plan.learner.unlike(learner, "learner.") or "other seats"
            raise SandlotError(f"{error} {init} was trained with {unlike}.") from None
        self._seats[side] = seats
        return self.trainers[side].player(), list(range(len(seats)))

    def _starting_point(self, side: str, seats: list[int]) -> Tensors | None:
        world, init = self.plan.world, self.plan.setup.init
        if self._checkpoint:
            squad = self._checkpoint.squads.get(side)
            if not squad or squad.seats != seats or not squad.fits(world.places()[seats[0]].role):
                raise SandlotError("The run's settings no longer match its checkpoint.")
            return squad.tensors
        if init is None:
            return None
        if Path(init).is_file():
            learner, role = self.plan.learner, world.places()[seats[0]].role
            if not isinstance(learner, QLearning):
                raise SandlotError(f"{init} is a file, and only the learner q can start from one.")
            return read_table(init, role, 1 if learner.shared else len(seats))
        earlier = load(init)
        if side == "player" or side in earlier.squads:
            return earlier.squad_for(world, seats).tensors
        return None
