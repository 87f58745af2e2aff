"""A match. The left team has the first seats. Each team's run from forwards to goalkeeper."""

from typing import NamedTuple

from sandlot.core.world import Seat
from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.commands import Command
from sandlot.engines.rcss.pitch import (
    LEFT,
    NOBODY,
    Mode,
    Pitch,
    Play,
    face,
    is_sent_off,
    put,
    substitute,
)
from sandlot.engines.rcss.player_types import PlayerType, draw_types
from sandlot.engines.rcss.referee import begin_half, begin_match, finish_cycle, obey_under_referee
from sandlot.jit.decorators import compiled, inline, kernel, macro, natural, routine
from sandlot.jit.records import Doubles, Flags, Floats, Record, Records
from sandlot.maths.geometry import scaled, square
from sandlot.maths.streams import Stream
from sandlot.worlds.football.sight import Sight, play_for, snapshot
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer import (
    candidates,
    coaching,
    conduct,
    errands,
    global_state,
    observations,
    offers,
    planning,
    scripted,
    senses,
)
from sandlot.worlds.soccer.candidates import AS_USUAL, MOST, Candidate
from sandlot.worlds.soccer.coaching import Bench
from sandlot.worlds.soccer.defending import best_blocker, needs_help
from sandlot.worlds.soccer.formation import kick_off_place
from sandlot.worlds.soccer.mind import Mind, Occasion
from sandlot.worlds.soccer.reading import Race, Reading, for_side, is_beaten, read_game
from sandlot.worlds.soccer.scripted import Style
from sandlot.worlds.soccer.tactics import Tactics

_FAR_FROM_THE_BALL, _BLOCKS_WITHIN, _SAME_ROLL = 18.0, 30.0, 2.5
_FAR_TICKS, _ROLLING_TICKS = 4, 3


class SoccerSettings(Record):
    paid_by_matrix: bool
    progress_reward: float
    imitation_reward: float
    defending: bool
    off_ball: bool


class Ledger(Record):
    """How things stood when the seats were last paid."""

    lead: int
    ball_x: float
    in_play: bool


class Racing(Record):
    """A `Race`, kept from one tick's decisions to the next's commands."""

    first: int
    second: int
    cycles: int
    point: complex
    offside: float


@compiled
class SoccerRules(NamedTuple):
    settings: SoccerSettings
    ledger: Ledger
    matrix: Doubles
    pitch: Pitch
    types: Records[PlayerType]
    """Those of this match; or none, if everyone has the default."""
    benches: Records[Bench]
    sight: Sight
    minds: Records[Mind]
    tactics: Records[Tactics]
    styles: Records[Style]
    races: Records[Racing]
    """Two for each player, the left side's first. With exact sight, all share the first two."""
    candidates: Records[Candidate]
    """`MOST` for each player; or none, with the paper's controls."""

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        begin_match(self.pitch)
        scripted.draw_strangers(self.styles, stream.position)
        _pick_teams(self, stream)
        _kick_off(self, stream)
        self.sight.reset(self.pitch)
        self.sight.update(self.pitch, stream)
        self.begin(seats, legal)

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        pitch = self.pitch
        for index in range(len(seats)):
            command = self.sight.prepare(pitch, index, self.command(seats, index))
            obey_under_referee(pitch, index, command, stream)
        finish_cycle(pitch, stream)
        if pitch.play.mode == Mode.BEFORE_KICK_OFF:
            _kick_off(self, stream)
        elif pitch.play.mode == Mode.FOUL_CHARGE and pitch.play.steps == 2:
            _replace_the_booked(self)
        self.sight.update(pitch, stream)
        self.conclude(seats, legal)

    def begin(self, seats: Records[Seat], legal: Flags) -> None:
        for side in range(len(self.tactics)):
            self.tactics[side] = self.styles[0].tactics
        self.ledger.lead, self.ledger.in_play = 0, False
        _call_for_decisions(self, seats, legal)

    def command(self, seats: Records[Seat], seat: int) -> Command:
        known, mind, settings = (
            snapshot(self.sight, self.pitch, seat),
            self.minds[seat],
            self.settings,
        )
        action, reading = natural(seats[seat].action), reading_of(self, seat)
        if settings.paid_by_matrix and mind.occasion == Occasion.ATTACK:
            seats[seat].reward += self.matrix[senses.table_state(known, mind), action]
        if settings.imitation_reward != 0.0 and mind.occasion != Occasion.NONE:
            differs = action != _scripts_choice(self, seat, 0)
            seats[seat].reward -= settings.imitation_reward * differs
        play = play_for(self.sight, self.pitch, seat)
        tactics = self.tactics[natural(known.players[seat].side)]
        if not len(self.candidates):
            conduct.adopt(mind, action)
        elif mind.occasion != Occasion.NONE:
            candidates.adopt(mind, candidates_of(self, seat)[action])
        self.sight.keep_an_eye_on(seat, mind.marks if mind.man == NOBODY else mind.man)
        return conduct.command(known, play, reading, mind, tactics)

    def conclude(self, seats: Records[Seat], legal: Flags) -> None:
        play, ledger, x = self.pitch.play, self.ledger, self.pitch.ball.position.real
        lead, in_play = play.goals_left - play.goals_right, play.mode == Mode.PLAY_ON
        paid = 0.0 if self.settings.paid_by_matrix else lead - ledger.lead
        paid += self.settings.progress_reward * (x - ledger.ball_x) * (in_play and ledger.in_play)
        ledger.lead, ledger.ball_x, ledger.in_play = lead, x, in_play
        for index in range(len(seats)):
            seats[index].reward += attack(self.pitch.players[index].side) * paid
            seats[index].terminated = play.mode == Mode.TIME_OVER
        _call_for_decisions(self, seats, legal)

    def sense(self, seat: int, features: Floats) -> None:
        known = snapshot(self.sight, self.pitch, seat)
        reading, mind = reading_of(self, seat), self.minds[seat]
        if len(self.candidates):
            observations.sense(
                known, reading, mind, self.sight, candidates_of(self, seat), features
            )
        else:
            senses.sense(known, reading, mind, features)

    def sense_globally(self, state: Floats) -> None:
        global_state.sense(self.pitch, state)

    def state(self, seat: int) -> int:
        return senses.table_state(snapshot(self.sight, self.pitch, seat), self.minds[seat])

    def script(self, seat: int, script: int, stream: Stream) -> int:
        if script < scripted.BEST_PAID:  # a team's tactics take effect from its first decision
            self.tactics[self.pitch.players[seat].side] = self.styles[script].tactics
        return _scripts_choice(self, seat, script)

    def measure(self, seat: int, metrics: Doubles) -> None:
        play = self.pitch.play
        lead = attack(self.pitch.players[seat].side) * (play.goals_left - play.goals_right)
        metrics[0], metrics[1], metrics[2] = lead, lead > 0, play.goals_left + play.goals_right
        metrics[3] = play.timed_out / max(play.restarts, 1)


@inline
def reading_of(game: SoccerRules, seat: int) -> Reading:
    first = 0 if game.sight.is_exact() else 2 * seat
    left, right = game.races[first], game.races[first + 1]
    reading = Reading(
        Race(left.first, left.second, left.cycles, left.point, left.offside),
        Race(right.first, right.second, right.cycles, right.point, right.offside),
    )
    return for_side(reading, game.pitch.players[seat].side)


@macro
def candidates_of(game: SoccerRules, seat: int) -> Records[Candidate]:
    return game.candidates[seat * MOST : (seat + 1) * MOST]


@routine
def _scripts_choice(game: SoccerRules, seat: int, script: int) -> int:
    known, mind = snapshot(game.sight, game.pitch, seat), game.minds[seat]
    if len(game.candidates) and mind.occasion != Occasion.ATTACK:
        return AS_USUAL
    reading = reading_of(game, seat)
    if script < scripted.BEST_PAID and game.styles[script].plans:
        return planning.best_chain(known, reading, candidates_of(game, seat))
    return scripted.choose(known, reading, mind, script, game.styles, game.matrix)


@kernel
def _pick_teams(game: SoccerRules, stream: Stream) -> None:
    if not len(game.types):
        return
    pitch, size = game.pitch, len(game.minds) // 2
    draw_types(game.types, pitch.parameters, stream)
    for side in range(2):
        bench, minds = game.benches[side], game.minds[side * size : (side + 1) * size]
        bench.used = bench.substitutions = 0
        for turn in range(size):
            kind = game.types[coaching.pick_type(game.types, bench)]
            for seat in range(size):
                if coaching.turn_to_pick(minds, seat) == turn:
                    substitute(pitch.players[side * size + seat], kind, pitch.parameters)


@kernel
def _replace_the_booked(game: SoccerRules) -> None:
    for player in game.pitch.players:
        if player.cards == 1 and len(game.types):
            number = coaching.pick_substitute(game.types, game.benches[player.side])
            if number != NOBODY:
                substitute(player, game.types[number], game.pitch.parameters)
    game.sight.learn_types(game.pitch)


@inline
def _kick_off(game: SoccerRules, stream: Stream) -> None:
    for index in range(len(game.minds)):
        player, mind = game.pitch.players[index], game.minds[index]
        if not is_sent_off(player):
            put(player, attack(player.side) * kick_off_place(mind))
        face(player, 0.0 if player.side == LEFT else 180.0)
        conduct.forget(mind)
    begin_half(game.pitch, stream)


@kernel
def _call_for_decisions(game: SoccerRules, seats: Records[Seat], legal: Flags) -> None:
    for index in range(len(seats)):
        known = snapshot(game.sight, game.pitch, index)
        play = play_for(game.sight, game.pitch, index)
        if (index == 0 or not game.sight.is_exact()) and _must_read(game, known, index):
            _read(game, known, play, index)
        reading, mind = reading_of(game, index), game.minds[index]
        deciding = conduct.must_decide(known, play, reading, mind, game.settings.defending)
        if game.settings.off_ball:
            deciding = errands.must_decide(known, play, reading, mind)
        if deciding and len(game.candidates):
            tactics = game.tactics[natural(known.players[index].side)]
            offers.offer(known, reading, mind, tactics, candidates_of(game, index), legal[index])
        seats[index].deciding = deciding


@inline
def _read(game: SoccerRules, known: Snapshot, play: Play, index: int) -> None:
    """A second blocker is sought only where one may be used."""
    reading, me = read_game(known, play), known.players[index]
    is_near = square(known.ball.position - me.position) < _BLOCKS_WITHIN**2
    for side in range(2):
        ours, theirs = for_side(reading, side)
        kept = game.races[2 * index + side]
        kept.first, kept.second, kept.cycles, kept.point, kept.offside = ours
        matters = game.sight.is_exact() or (is_near and side == me.side)
        is_used = game.settings.defending or needs_help(game.tactics[side], side, theirs.point)
        if matters and is_used and is_beaten(ours, theirs):
            kept.second = best_blocker(known, side, theirs.point, theirs.cycles, ours.first)


@inline
def _must_read(game: SoccerRules, known: Snapshot, index: int) -> bool:
    """The race changes little from tick to tick while the ball is far off, or rolling on."""
    mind, ball = game.minds[index], known.ball
    soonest = min(game.races[2 * index].cycles, game.races[2 * index + 1].cycles)
    is_far = square(ball.position - known.players[index].position) > _FAR_FROM_THE_BALL**2
    end = ball.position + scaled(ball.velocity, 1.0 / (1.0 - known.parameters.ball_decay))
    rolls_on = soonest > _ROLLING_TICKS and square(end - mind.ball_end) < _SAME_ROLL**2
    period = _ROLLING_TICKS if rolls_on else 1
    period = _FAR_TICKS if is_far and not game.sight.is_exact() else period
    if mind.ticks > 0 and natural(mind.ticks + index) % period:
        return False
    mind.ball_end = end
    return True
