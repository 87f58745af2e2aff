"""Players on a server, from joining it to their result."""

import time
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from sandlot.deploy.rcssserver.announcements import Penalties
from sandlot.deploy.rcssserver.connections import Connection, Connections, ServerLostError
from sandlot.deploy.rcssserver.remote import Football, RemoteRules, Wire
from sandlot.deploy.rcssserver.side import Side
from sandlot.engines.rcss.keepaway_referee import Verdict
from sandlot.engines.rcss.pitch import Mode
from sandlot.errors import SandlotError
from sandlot.evaluation.evaluation import Evaluation, Match, estimates
from sandlot.evaluation.seating import Seating
from sandlot.files.whole import PathLike
from sandlot.jit.records import quick
from sandlot.runs.run import Run, new_run
from sandlot.runtime.game import Game, Purpose, count_cut_short
from sandlot.runtime.loop import Episodes, Pause
from sandlot.runtime.pacing import Progress, Watcher, deferred_interrupt, unwatched
from sandlot.training.session import Session, update
from sandlot.worlds.keepaway.rules import KeepawayRules
from sandlot.worlds.soccer.rules import SoccerRules
from sandlot.worlds.soccer.scripted import SCRIPTS, TEAMS

_SECONDS_BETWEEN_SAVES = 10.0
_REGION = {"keepaway_length", "keepaway_width"}
_SERVERS_METRICS = {
    "keepaway": ("hold_seconds",),
    "soccer": ("goal_difference", "win_rate", "goals"),
}


@dataclass(frozen=True)
class Visit(Evaluation):
    """The metrics are those that the server's referee gives."""

    senses: str
    """`fullstate` or `see`."""
    score: tuple[int, int] | None
    """For and against, without the shoot-out."""
    shoot_out: Penalties | None
    missed_share: float
    """Of the players' cycles, those in which no command reached the server."""
    illegal_commands: int
    run: Run | None

    def result(self) -> str:
        """A match's, in words."""
        text = "The score: {} for, {} against.".format(*self.score or (0, 0))
        if self.shoot_out:
            (ours, theirs), outcome = self.shoot_out
            coin = " on the toss of a coin" * (ours == theirs and outcome in ("won", "lost"))
            text += f" The shoot-out was {outcome}{coin}: {ours} for, {theirs} against."
        return text + ("" if self.episodes else " The match was not played to its end.")

    def as_json(self) -> dict[str, Any]:
        names = ("senses", "score", "missed_share", "illegal_commands")
        own = {name: getattr(self, name) for name in names}
        own["shoot_out"] = self.shoot_out and self.shoot_out._asdict()
        return {**super().as_json(), **own, "run": self.run and str(self.run)}


class Visitor(ExitStack):
    """Leaving the block releases the new run, if there is one."""

    def __init__(
        self,
        match: Match,
        seating: Seating,
        team: str,
        session: Session | None = None,
        out: PathLike | None = None,
    ) -> None:
        super().__init__()
        self._out, self._has_played = out, False
        self.region: float | None = None
        """The size that the user asked of keepaway, which the server must then have."""
        world, self._own, self._team = match.world, seating.own_seats, team
        self._session, self.run = session, cast("Run | None", None)
        self._rules = cast("Football", world.new_rules())
        remote = RemoteRules(self._rules, Wire.many(len(world.places())))
        self._game = Game(world, seating.players, seating.lineups, tick_by_tick=True, rules=remote)
        self._game.start(match.setup.seed, Purpose.TRAINING)
        side = int(self._rules.pitch.players[self._own[0]].side)
        self.side = Side(remote, self._game.buffers.seats, side, team)
        if isinstance(self._rules, SoccerRules) and match.player in TEAMS:
            # Each player must know its team's tactics before it has had to decide.
            self._rules.styles[0].tactics = self._rules.styles[SCRIPTS[match.player]].tactics
        self._played: list[Episodes] = []
        self._clock, self._play = quick(self._game.buffers.clock), self.side.calls.play
        self._is_keepaway = self._is_partial = isinstance(self._rules, KeepawayRules)

    def join(self, server: Connections) -> None:
        for number, seat in enumerate(self.side.own, 1):
            player = server.join(self._team, goalie=bool(self._rules.pitch.players[seat].goalie))
            if player.number != number:
                raise SandlotError(
                    f"Others are playing as {self._team}. Choose another --team-name."
                )
            self._greet(player)
            self.side.add(player.side, number)
        if self._is_keepaway and player.side != "lr"[self.side.side]:
            raise SandlotError("In keepaway the keepers must join first, and then the takers.")
        if not self._is_keepaway and player.first_mode != "before_kick_off":
            raise SandlotError(
                f"The server at {server.place} has already kicked off. Start it again, with "
                "server::connect_wait=1000000 so that it waits for both teams."
            )

    def join_alone(self, server: Connections, number: int, *, rejoins: bool) -> None:
        """As one player of a team. A new one takes whichever shirt the server gives it."""
        team = self._team
        player = server.rejoin(team, number) if rejoins else server.join(team, goalie=number == 1)
        self._greet(player)
        self.side.add(player.side, player.number)

    def _greet(self, player: Connection) -> None:
        is_gaussian = bool(self._rules.sight.viewers[0].is_gaussian)
        player.send("(change_view narrow)(ear (off opp))" + "(gaussian_see)" * is_gaussian)

    def play_and_rejoin(self, server: Connections) -> None:
        """A lone player's match. If the server falls silent, it asks to come back."""
        while True:
            try:
                return self.play(server, 1, unwatched)
            except ServerLostError:
                self._greet(server.rejoin(self._team, server.players[0].number))

    def play(self, server: Connections, episodes: int, watcher: Watcher) -> None:
        saved = time.monotonic()
        with deferred_interrupt() as interrupted:
            while len(self._played) < episodes and not interrupted.is_set():
                self._cycle(self.side.perceive(server.next_cycle()))
                for player, text in zip(server.players, self.side.act()):
                    player.sent_off = (self.side.side, player.number) in self.side.calls.sent_off
                    if not player.sent_off:
                        player.send(text + "(done)" * server.synchronous)
                if all(player.sent_off for player in server.players):
                    break
                watcher(Progress("Playing", self._share(episodes), self.standing()))
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    self.save()
                    saved = time.monotonic()
            interrupted.clear()  # what has been played is the result

    def _cycle(self, new_episode: bool) -> None:
        rules, clock, play = self._rules, self._clock, self._play
        self._check_server()
        self._has_played |= play.mode != Mode.BEFORE_KICK_OFF
        if not self._has_played:
            clock.tick = 0  # waiting for the other team is no part of the match
        if isinstance(rules, KeepawayRules):
            play.cycle += 1
            rules.tally.verdict = Verdict.TAKEN if new_episode else Verdict.PLAY_ON
            if play.mode != Mode.PLAY_ON:
                clock.playing = False
        if clock.playing:
            self._game.play()
        if not clock.playing:
            self._collect(new_episode)

    def _check_server(self) -> None:
        server = self.side.clients[0].server
        if bool(server.get("keepaway", self._is_keepaway)) != self._is_keepaway:
            raise SandlotError(
                f"The server needs server::keepaway={str(self._is_keepaway).lower()}."
            )
        if self.region and {server[it] for it in server.keys() & _REGION} - {self.region}:
            raise SandlotError(
                f"For world.size={self.region:g}, the server needs server::keepaway_length="
                f"{self.region:g} and server::keepaway_width={self.region:g}."
            )

    def _collect(self, new_episode: bool) -> None:
        """An episode of keepaway counts only if it was played from its start."""
        played, session = self._game.collect(), self._session
        if len(played.ticks) and not self._is_partial:
            self._played.append(played)
            if session:
                session.curve.add(played, self._own)
        self._is_partial, self._rules.pitch.play.cycle = self._is_keepaway and not new_episode, 0
        while self._game.play() == Pause.UPDATE and session:
            update(self._game, session.trainers.values(), session.share_done)

    def save(self) -> None:
        """The run is made only once there has been play, so a failed start leaves nothing."""
        if self._session and self._has_played:
            self.run = self.run or self.enter_context(new_run(self._session.plan, self._out))
            self.run.write_progress(self._session.checkpoint(), self._session.policies())

    def _share(self, episodes: int) -> float:
        if self._is_keepaway:
            return len(self._played) / episodes
        return min(1.0, self.side.calls.time / max(1, 20 * self._rules.pitch.parameters.half_time))

    def standing(self) -> str:
        play = self._play
        if self._is_keepaway:
            return f"{len(self._played):,} episodes played"
        return f"The score is {play.goals_left}:{play.goals_right} at cycle {self.side.calls.time}"

    def visit(self) -> Visit:
        world, side, play = self._game.world, self.side, self._rules.pitch.play
        samples = np.array([it.metrics[0, self._own[0]] for it in self._played])
        penalties, cycles = side.calls.penalties(), sum(it.cycles for it in side.clients)
        if self._played and penalties and penalties.outcome == "won":
            samples[:, [it.name for it in world.metrics].index("win_rate")] = 1.0
        metrics = estimates(world.metrics, samples) if self._played else {}
        return Visit(
            episodes=len(self._played),
            ticks=sum(int(it.ticks[0]) for it in self._played),
            metrics={name: metrics[name] for name in _SERVERS_METRICS[world.name] if metrics},
            senses="fullstate" if any(it.has_fullstate for it in side.clients) else "see",
            score=None if self._is_keepaway else (int(play.goals_left), int(play.goals_right)),
            shoot_out=penalties,
            missed_share=sum(it.missed for it in side.clients) / max(cycles, 1),
            illegal_commands=sum(it.errors for it in side.clients),
            run=self.run,
            cut_short=sum(count_cut_short(it, world, self._own) for it in self._played),
        )
