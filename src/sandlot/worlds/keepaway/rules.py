"""A game of keepaway on rcssserver's physics. Keepers have the first seats, takers the rest."""

from typing import NamedTuple

from sandlot.core.world import Seat
from sandlot.engines.rcss.calls import ball_is_stuck, drop_ball
from sandlot.engines.rcss.commands import Command, obey
from sandlot.engines.rcss.cycle import advance, recuperate
from sandlot.engines.rcss.keepaway_referee import Verdict, judge, line_up
from sandlot.engines.rcss.parameters import CYCLES_A_SECOND
from sandlot.engines.rcss.pitch import NOBODY, Pitch, face
from sandlot.jit.decorators import compiled, inline
from sandlot.jit.records import Doubles, Flags, Floats, Record, Records
from sandlot.maths.streams import Stream, between, uniform
from sandlot.worlds.football.sight import Sight, snapshot
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.keepaway.full_controls import FullControls
from sandlot.worlds.keepaway.paper_controls import PaperControls


class Tally(Record):
    last_keeper: int
    """Who last had the ball."""
    passes: int
    verdict: int


@compiled
class KeepawayRules(NamedTuple):
    keepers: int
    dropped_commands: float
    pitch: Pitch
    sight: Sight
    tally: Tally
    controls: PaperControls | FullControls

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        pitch = self.pitch
        line_up(pitch, stream)
        for player in pitch.players:
            face(player, between(stream, -180.0, 180.0))
        pitch.play.cycle, pitch.play.anchor, pitch.play.stuck_cycles = 0, pitch.ball.position, 0
        self.sight.reset(pitch)
        self.sight.update(pitch, stream)
        self.begin(seats, legal)

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        pitch = self.pitch
        for index in range(len(seats)):
            command = self.command(seats, index)
            if self.dropped_commands == 0.0 or uniform(stream) >= self.dropped_commands:
                obey(pitch, index, self.sight.prepare(pitch, index, command), stream)
            else:
                self.sight.stay_still(index)
        advance(pitch, stream)
        if ball_is_stuck(pitch):
            drop_ball(pitch, stream)
        self.tally.verdict = judge(pitch).value
        recuperate(pitch)
        self.sight.update(pitch, stream)
        self.conclude(seats, legal)

    def begin(self, seats: Records[Seat], legal: Flags) -> None:
        tally = self.tally
        tally.last_keeper, tally.passes, self.pitch.play.drop_balls = NOBODY, 0, 0
        tally.verdict = Verdict.PLAY_ON.value
        self.controls.begin()
        _call_for_decisions(self, seats, legal)

    def command(self, seats: Records[Seat], seat: int) -> Command:
        known = snapshot(self.sight, self.pitch, seat)
        return self.controls.command(known, seats[seat].action, self.sight.is_exact())

    def conclude(self, seats: Records[Seat], legal: Flags) -> None:
        for index in range(len(seats)):
            seats[index].reward = 1.0 if index < self.keepers else -1.0
            seats[index].terminated = self.tally.verdict != Verdict.PLAY_ON
        _count_passes(self)
        _call_for_decisions(self, seats, legal)

    def sense(self, seat: int, features: Floats) -> None:
        self.controls.sense(snapshot(self.sight, self.pitch, seat), self.sight.kind, features)

    def state(self, seat: int) -> int:
        return self.controls.state(snapshot(self.sight, self.pitch, seat))

    def script(self, seat: int, script: int, stream: Stream) -> int:
        return self.controls.script(snapshot(self.sight, self.pitch, seat), script)

    def measure(self, seat: int, metrics: Doubles) -> None:
        metrics[0] = self.pitch.play.cycle / CYCLES_A_SECOND
        metrics[1] = self.tally.passes
        metrics[2] = self.tally.verdict == Verdict.OUT
        metrics[3] = self.pitch.play.drop_balls


@inline
def _count_passes(game: KeepawayRules) -> None:
    truth = Snapshot(game.pitch.parameters, 0, game.pitch.ball, game.pitch.players)
    tally = game.tally
    if tally.last_keeper != NOBODY and can_kick(truth, tally.last_keeper):
        return
    for keeper in range(game.keepers):
        if can_kick(truth, keeper):
            tally.passes += tally.last_keeper != NOBODY
            tally.last_keeper = keeper
            return


@inline
def _call_for_decisions(game: KeepawayRules, seats: Records[Seat], legal: Flags) -> None:
    for index in range(len(seats)):
        game.controls.offer(snapshot(game.sight, game.pitch, index), seats[index], legal)
