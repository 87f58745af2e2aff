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
from sandlot.jit.records import Doubles, Flags, Floats, Integers, Record, Records
from sandlot.maths.streams import Stream, between, uniform
from sandlot.worlds.football.sight import Sight, snapshot
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.keepaway import conduct, errands, observations, scripted, senses
from sandlot.worlds.keepaway.errands import Errand
from sandlot.worlds.keepaway.options import MOST
from sandlot.worlds.keepaway.scripted import HOLD, Script


class Tally(Record):
    last_keeper: int
    """Who last had the ball."""
    passes: int
    verdict: int


@compiled
class KeepawayRules(NamedTuple):
    keepers: int
    dropped_commands: float
    off_ball: bool
    pitch: Pitch
    sight: Sight
    tally: Tally
    race: conduct.Race
    receivers: Integers
    """For each keeper, whom it has chosen to pass to, until the ball has left its reach."""
    order: Integers
    """Room for `senses.rank_players`."""
    crowding: Floats
    """Room for `positioning.get_open`."""
    errands: Records[Errand]
    """With the paper's controls there are none."""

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
        for keeper in range(self.keepers):
            self.receivers[keeper] = NOBODY
        for errand in self.errands:
            errands.forget(errand)
        _call_for_decisions(self, seats, legal)
        # Even a keeper with no choice to make must show whether a script plays it.
        for index in range(len(self.errands)):
            seats[index].deciding = True

    def command(self, seats: Records[Seat], seat: int) -> Command:
        known = snapshot(self.sight, self.pitch, seat)
        action, keepers, is_full = seats[seat].action, self.keepers, len(self.errands) > 0
        if is_full:
            errand = self.errands[seat]
            errand.is_scripted = action >= MOST
            if not errand.is_scripted:
                return errands.carry_out(known, keepers, errand, action, self.order, self.crowding)
            action -= MOST
        # With exact sight, all see the same race.
        if seat == 0 or (seat < keepers and (is_full or not self.sight.is_exact())):
            conduct.race_to_ball(known, keepers, self.race)
        if seat >= keepers:
            return conduct.taker(known, action, keepers, self.order)
        if not can_kick(known, seat):
            return conduct.keeper_without_ball(known, self.race, self.crowding)
        if action != HOLD and self.receivers[seat] == NOBODY:
            senses.rank_players(known, keepers, self.order)
            self.receivers[seat] = self.order[action]
        return conduct.keeper_with_ball(known, self.receivers[seat])

    def conclude(self, seats: Records[Seat], legal: Flags) -> None:
        for index in range(len(seats)):
            seats[index].reward = 1.0 if index < self.keepers else -1.0
            seats[index].terminated = self.tally.verdict != Verdict.PLAY_ON
        _count_passes(self)
        _call_for_decisions(self, seats, legal)

    def sense(self, seat: int, features: Floats) -> None:
        known = snapshot(self.sight, self.pitch, seat)
        if len(self.errands):
            kind, errand = self.sight.kind, self.errands[seat]
            observations.sense(
                known, kind, self.keepers, errand, self.order, self.crowding, features
            )
            return
        senses.rank_players(known, self.keepers, self.order)
        if seat < self.keepers:
            senses.sense_as_keeper(known, self.keepers, self.order, features)
        else:
            senses.sense_as_taker(known, self.keepers, self.order, features)

    def state(self, seat: int) -> int:
        known = snapshot(self.sight, self.pitch, seat)
        senses.rank_players(known, self.keepers, self.order)
        return senses.table_state(known, self.keepers, self.order)

    def script(self, seat: int, script: int, stream: Stream) -> int:
        """With the full controls, the paper's actions are numbered after the candidates."""
        return _scripted_action(self, seat, script) + MOST * (len(self.errands) > 0)

    def measure(self, seat: int, metrics: Doubles) -> None:
        metrics[0] = self.pitch.play.cycle / CYCLES_A_SECOND
        metrics[1] = self.tally.passes
        metrics[2] = self.tally.verdict == Verdict.OUT
        metrics[3] = self.pitch.play.drop_balls


@inline
def _scripted_action(game: KeepawayRules, seat: int, script: int) -> int:
    everyone_chases = len(game.order) - game.keepers <= scripted.CHASERS
    if script == Script.FIRST_ACTION or (script == Script.BENCHMARK_TAKER and everyone_chases):
        return 0
    known = snapshot(game.sight, game.pitch, seat)
    senses.rank_players(known, game.keepers, game.order)
    if script == Script.BENCHMARK_KEEPER:
        return scripted.benchmark_keeper(known, game.keepers, game.order)
    if script == Script.BENCHMARK_TAKER:
        return scripted.benchmark_taker(known, game.keepers, game.order)
    return scripted.slides_taker(known, game.keepers, game.order)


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
        known = snapshot(game.sight, game.pitch, index)
        if len(game.errands) and not game.errands[index].is_scripted:
            errand = game.errands[index]
            errands.review(known, game.keepers, game.off_ball, errand)
            seats[index].deciding = errand.offers > 0
            for number in range(MOST):
                legal[index, number] = number < max(1, errand.offers)
        elif index >= game.keepers:
            seats[index].deciding = not conduct.taker_has_ball(known)
        elif can_kick(known, index):
            seats[index].deciding = game.receivers[index] == NOBODY
        else:
            game.receivers[index] = NOBODY
