"""`sandlot connect`: a side joins a server, plays, and may go on learning."""

import re
import time
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from sandlot.deploy.rcssserver.announcements import Penalties
from sandlot.deploy.rcssserver.connections import Connections, ServerLostError
from sandlot.deploy.rcssserver.remote import Football, RemoteRules, Wire
from sandlot.deploy.rcssserver.settings import arrange_visit
from sandlot.deploy.rcssserver.side import Side
from sandlot.engines.rcss.keepaway_referee import Verdict
from sandlot.engines.rcss.pitch import Mode
from sandlot.errors import SandlotError, checked_count
from sandlot.evaluation.evaluation import MOST_EPISODES, Evaluation, Match, estimates
from sandlot.evaluation.seating import Seating
from sandlot.files.whole import PathLike
from sandlot.runs.plan import Plan
from sandlot.runs.run import Run, load, new_run, refuse_taken
from sandlot.runs.sources import Source, source_of
from sandlot.runtime.game import Game, Purpose, count_cut_short
from sandlot.runtime.loop import Episodes, Pause
from sandlot.runtime.pacing import Progress, Watcher, deferred_interrupt, unwatched
from sandlot.training.session import Session, update
from sandlot.worlds.keepaway.rules import KeepawayRules

HOST, PORT, EPISODES = "127.0.0.1", 6000, 100
_SECONDS_BETWEEN_SAVES = 10.0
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


def connect(
    world: str,
    player: PathLike,
    *,
    host: str = HOST,
    port: int = PORT,
    team_name: str | None = None,
    episodes: int | None = None,
    learn: bool = False,
    out: PathLike | None = None,
    watcher: Watcher = unwatched,
    **options: Any,
) -> Visit:
    """Play one match of soccer, or `episodes` of keepaway. `options` are as for `evaluate`.

    With `learn`, `player` is a run, and what it becomes is saved in `out` or under `runs/`.
    """
    if world not in _SERVERS_METRICS:
        raise SandlotError(f"An rcssserver plays keepaway or soccer, not {world}.")
    if world == "soccer" and episodes not in (None, 1):
        raise SandlotError("A server plays one match. --episodes is for keepaway.")
    if out is not None and not learn:
        raise SandlotError("--out is where --learn saves its run. Give both, or neither.")
    wanted = 1 if world == "soccer" else EPISODES if episodes is None else episodes
    wanted = checked_count("episodes", wanted, 1, MOST_EPISODES)
    port = checked_count("port", port, 1, 65_535)
    match, given = arrange_visit(world, player, learn, options)
    team = team_name or (f"{match.setup.role}s" if world == "keepaway" else "Sandlot")
    if not re.fullmatch(r"[\w+-]{1,15}", team, re.ASCII):
        raise SandlotError(
            f"A team cannot be named {team!r}: use up to 15 letters, digits, - and _."
        )
    session = _learning(match, wanted, out) if learn else None
    visitor = _Visitor(match, session.seating if session else match.seating(), team, session, out)
    with visitor, Connections(host, port) as server:
        visitor.join(server)
        if "world.size" in given:
            visitor.region = match.world.model_dump()["size"]
        try:
            visitor.play(server, wanted, watcher)
        except ServerLostError as error:
            visitor.save()
            kept = f" What was learned is saved in {visitor.run}." if visitor.run else ""
            raise ServerLostError(f"{error} {visitor.standing()}.{kept}") from None
        finally:
            visitor.save()
    return replace(visitor.visit(), notes=match._replace(notes=()).caveats())


def _learning(match: Match, episodes: int, out: PathLike | None) -> Session:
    if source_of(match.player, match.world) != Source.RUN:
        raise SandlotError(f"--learn needs a run to start from, and {match.player} is none.")
    if out is not None:
        refuse_taken(Path(out))
    setup = match.setup.changed({"episodes": episodes, "init": str(Path(match.player).resolve())})
    return Session(
        Plan(match.world, load(match.player).plan.learner.continued(), setup), in_loop=True
    )


class _Visitor(ExitStack):
    """Leaving the block releases the new run, if there is one."""

    def __init__(
        self,
        match: Match,
        seating: Seating,
        team: str,
        session: Session | None,
        out: PathLike | None,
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
        self._side = Side(remote, self._game.buffers.seats, self._own, team)
        self._played: list[Episodes] = []
        self._is_keepaway = self._is_partial = isinstance(self._rules, KeepawayRules)

    def join(self, server: Connections) -> None:
        for number, seat in enumerate(self._side.own, 1):
            player = server.join(self._team, goalie=bool(self._rules.pitch.players[seat].goalie))
            if player.number != number:
                raise SandlotError(
                    f"Others are playing as {self._team}. Choose another --team-name."
                )
        if self._is_keepaway and player.side != "lr"[self._side.side]:
            raise SandlotError("In keepaway the keepers must join first, and then the takers.")
        if not self._is_keepaway and player.first_mode != "before_kick_off":
            raise SandlotError(
                f"The server at {server.place} has already kicked off. Start it again, with "
                "server::connect_wait=1000000 so that it waits for both teams."
            )
        self._side.place(player.side)

    def play(self, server: Connections, episodes: int, watcher: Watcher) -> None:
        saved = time.monotonic()
        with deferred_interrupt() as interrupted:
            while len(self._played) < episodes and not interrupted.is_set():
                self._cycle(self._side.perceive(server.next_cycle()))
                for player, seat, text in zip(server.players, self._side.own, self._side.act()):
                    player.sent_off = not self._side.is_playing(seat)
                    if not player.sent_off:
                        player.send(text + "(done)" * server.synchronous)
                watcher(Progress("Playing", self._share(episodes), self.standing()))
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    self.save()
                    saved = time.monotonic()
            interrupted.clear()  # what has been played is the result

    def _cycle(self, new_episode: bool) -> None:
        rules, clock, play = self._rules, self._game.buffers.clock, self._rules.pitch.play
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
        if self._side.server_is_keepaway not in (None, self._is_keepaway):
            raise SandlotError(
                f"The server needs server::keepaway={str(self._is_keepaway).lower()}."
            )
        if self.region and self._side.server_region - {self.region}:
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
        parameters = self._rules.sight.parameters[self._own[0]]
        return min(1.0, self._side.time / max(1, 20 * parameters.half_time))

    def standing(self) -> str:
        play = self._rules.pitch.play
        if self._is_keepaway:
            return f"{len(self._played):,} episodes played"
        return f"The score is {play.goals_left}:{play.goals_right} at cycle {self._side.time}"

    def visit(self) -> Visit:
        world, side, play = self._game.world, self._side, self._rules.pitch.play
        samples = np.array([it.metrics[0, self._own[0]] for it in self._played])
        penalties = side.calls.penalties()
        if self._played and penalties and penalties.outcome == "won":
            samples[:, [it.name for it in world.metrics].index("win_rate")] = 1.0
        metrics = estimates(world.metrics, samples) if self._played else {}
        return Visit(
            episodes=len(self._played),
            ticks=sum(int(it.ticks[0]) for it in self._played),
            metrics={name: metrics[name] for name in _SERVERS_METRICS[world.name] if metrics},
            senses="fullstate" if side.has_fullstate else "see",
            score=None if self._is_keepaway else (int(play.goals_left), int(play.goals_right)),
            shoot_out=penalties,
            missed_share=side.missed / max(side.cycles, 1),
            illegal_commands=side.errors,
            run=self.run,
            cut_short=sum(count_cut_short(it, world, self._own) for it in self._played),
        )
