"""Training in memory: learners seated in a world, and the curve of how they do."""

import copy
import hashlib
import time
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from sandlot.core.player import Trainer
from sandlot.core.world import World
from sandlot.errors import SandlotError
from sandlot.evaluation.seating import Seating
from sandlot.learners.classic.state_table import INDEX
from sandlot.runs.curve import Curve, Stretches
from sandlot.runs.dependencies import checksums
from sandlot.runs.history import History
from sandlot.runs.plan import Plan
from sandlot.runs.run import SPEED, Checkpoint, Squad
from sandlot.runs.standings import RoundStart
from sandlot.runtime.game import FOREVER, Game, Purpose, count_cut_short
from sandlot.runtime.loop import Episodes, Pause
from sandlot.runtime.pacing import spells
from sandlot.training.league import League
from sandlot.training.recruiting import PLAYER, Recruits
from sandlot.training.rounds import Rounds
from sandlot.training.tours import Tour


def update(game: Game, trainers: Iterable[Trainer], share_done: float = 0.0) -> None:
    """Answer `Pause.UPDATE`. `trainers` are those of the game's learning players, in order."""
    learning = [index for index, player in enumerate(game.players) if player.gamma is not None]
    for index, trainer in zip(learning, trainers):
        trainer.update(share_done)
        game.seat(index, trainer.player())


def _substance(squads: dict[str, Squad]) -> bytes:
    """The values that are not zero: a table that has only met states has learned nothing."""
    digest = hashlib.sha256()
    for name, array in (it for squad in squads.values() for it in squad.tensors.items()):
        digest.update(b"" if name in INDEX else array[array != 0].tobytes())
    return digest.digest()


class Session:
    """Making one checks the plan and compiles nothing.

    Tables and tiles learn inside one game's loop. So do networks, if they must be `in_loop`.
    """

    def __init__(
        self, plan: Plan, checkpoint: Checkpoint | None = None, *, in_loop: bool = False
    ) -> None:
        metrics = [metric.name for metric in plan.world.metrics]
        saved = checkpoint or Checkpoint({}, Curve(metrics), History())
        self.plan, self.curve, self._league = plan, saved.curve, League(plan, saved.league)
        self._recruits = recruits = Recruits(plan, self._league, checkpoint, in_loop=in_loop)
        self.trainers, self.seating = recruits.trainers, recruits.seating
        self._curriculum = plan.learner.curriculum(plan.world)
        self._game: Game | None = None
        self._copies: dict[str, Squad] = {}
        home = recruits.home()
        self._rounds = Rounds(plan, home, self._tour()) if home else None
        if plan.setup.variants and not home:
            raise SandlotError(f"variants are for the deep learners, and not {plan.learner.name}.")
        self._round = saved.round or RoundStart(self.curve.episodes, self.curve.ticks)
        self._diagnostics = saved.diagnostics or Stretches(
            home.sides[0].trainer.diagnostics if home else ()
        )
        self._speed = saved.speed or Stretches([SPEED])
        for slot in self._league.filled_slots():
            self._seat_copy(slot, saved.squads.get(slot))
        self._cut_short, self._depends_on = (
            saved.history.cut_short,
            sorted(checksums(plan).values()),
        )
        self._untrained = None if saved.history.has_learned else _substance(self.policies())

    def history(self) -> History:
        if self._untrained is not None and _substance(self.policies()) != self._untrained:
            self._untrained = None
        played = (self.curve.episodes, self.curve.ticks, self._cut_short)
        return History(*played, self._untrained is None, self._depends_on)

    @property
    def share_done(self) -> float:
        return History(self.curve.episodes, self.curve.ticks).share_done(self.plan)

    def compile(self) -> None:
        """Do now what the first episode would have to wait for."""
        if self._rounds:
            self._rounds.compile(self._stage(self._round.episode)[0])
        else:
            self._current_game()

    def play(self) -> Iterator[Episodes]:
        """Train to the end of the budget. Each pause is between episodes, and fit to save."""
        if self._rounds is None:
            yield from self._play_in_loop()
            return
        try:
            while self.share_done < 1.0:
                yield from self._play_round(self._rounds)
        finally:
            self._rounds.close()

    def _tour(self) -> Tour | None:
        venue_for = partial(self._recruits.venue_for, copies=self._copies)
        return Tour(self.plan, venue_for) if self.plan.setup.variants else None

    def _play_in_loop(self) -> Iterator[Episodes]:
        setup = self.plan.setup
        for ticks in spells():
            if self.share_done >= 1.0:
                return
            game, episodes = self._current_game(), self.curve.episodes
            renewal = (episodes // setup.copy_episodes + 1) * setup.copy_episodes
            renewal = renewal if self._league.changes else FOREVER
            until_episode = min(self._stage(episodes)[1], setup.episodes or FOREVER, renewal)
            game.setup.odds[:] = self._league.odds
            pause = game.play(until_episode, min(self.curve.ticks + ticks, setup.ticks or FOREVER))
            self._count(played := game.collect())
            if pause == Pause.UPDATE:
                update(game, self.trainers.values(), self.share_done)
            if self.curve.episodes == renewal:
                self._renew_league(episodes)
            yield played

    def _play_round(self, rounds: Rounds) -> Iterator[Episodes]:
        """What lies beyond the budget does not count, and is played again if the run goes on."""
        start, began = self._round, time.perf_counter()
        share, odds = History(start.episode, start.tick).share_done(self.plan), self._league.odds
        for wave in rounds.play(start, self._stage, odds, share):
            uncounted = wave.played.part(slice(self.curve.episodes - wave.first_episode, None))
            self._count(played := uncounted.part(slice(self._affordable(uncounted))))
            if wave.ends_round and len(played.ticks) == len(uncounted.ticks):
                diagnostics, ticks = rounds.learn(share), self.curve.ticks - start.tick
                self._diagnostics.add_rows([ticks], [diagnostics])
                self._speed.add_rows([ticks], [[rounds.decisions / (time.perf_counter() - began)]])
                end = wave.first_episode + len(wave.played.ticks)
                length = rounds.decisions / (end - start.episode)
                self._round = RoundStart(end, self.curve.ticks, length)
                self._renew_league(start.episode)
            yield played
            if self.share_done >= 1.0:
                return

    def _affordable(self, played: Episodes) -> int:
        """How many of these episodes begin within the budget."""
        setup = self.plan.setup
        if setup.episodes:
            return setup.episodes - self.curve.episodes
        return int(np.sum(self.curve.ticks + played.ticks.cumsum() - played.ticks < setup.ticks))

    def _count(self, played: Episodes) -> None:
        own = self.seating.own_seats
        self.curve.add(played, own)
        self._league.count(played, own)
        self._cut_short += count_cut_short(played, self.plan.world, own)

    def _current_game(self) -> Game:
        world, _ = self._stage(self.curve.episodes)
        if self._game is None or self._game.world is not world:
            players = self._game.players if self._game else self.seating.players
            self._game = Game(world, players, self.seating.lineups)
            seed, curve = self.plan.setup.seed, self.curve
            self._game.start(seed, Purpose.TRAINING, curve.episodes, curve.ticks)
        return self._game

    def _stage(self, episode: int) -> tuple[World, int]:
        """The world that the learner's curriculum has come to, and the episode at which it ends."""
        end = 0
        for world, episodes in self._curriculum:
            end += episodes
            if episode < end:
                return world, end
        return self.plan.world, FOREVER

    def _renew_league(self, since_episode: int) -> None:
        episodes, period = self.curve.episodes, self.plan.setup.copy_episodes
        if self._league.slots and episodes // period > since_episode // period:
            self._seat_copy(self._league.admit(episodes))
        self._league.weigh()

    def _seat_copy(self, slot: str, saved: Squad | None = None) -> None:
        squad = saved or self.policies()[PLAYER]
        self._copies[slot] = squad = squad._replace(tensors=copy.deepcopy(squad.tensors))
        index = self.seating.names.index(slot)
        player, _ = squad.player(self.plan.learner, self.plan.world, squad.seats)
        self.seating.players[index] = player
        if self._game:
            self._game.seat(index, player)
        if self._rounds:
            self._rounds.close()

    def checkpoint(self) -> Checkpoint:
        squads = {
            side: self._recruits.squad(side, it.checkpoint()) for side, it in self.trainers.items()
        }
        copies = {slot: self._copies[slot] for slot in self._league.filled_slots()}
        league = tuple(self._league.standings) if self._league.changes else ()
        saved = Checkpoint(squads | copies, self.curve, self.history(), league)
        if self._rounds is None:
            return saved
        return saved._replace(round=self._round, diagnostics=self._diagnostics, speed=self._speed)

    def policies(self) -> dict[str, Squad]:
        return {side: self._recruits.squad(side, it.policy()) for side, it in self.trainers.items()}

    def frozen_seating(self) -> Seating:
        """The seating, with each learner as its saved policy would play."""
        players, world = list(self.seating.players), self.plan.world
        learning = [index for index, player in enumerate(players) if player.gamma is not None]
        for index, squad in zip(learning, self.policies().values()):
            players[index], _ = squad.player(self.plan.learner, world, squad.seats)
        lineups = [it for it, odds in zip(self.seating.lineups, self._league.odds) if odds]
        return self.seating._replace(players=players, lineups=lineups)
