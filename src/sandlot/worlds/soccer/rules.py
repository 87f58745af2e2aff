"""A match. The left team has the first seats. Each team's run from forwards to goalkeeper."""

from typing import NamedTuple

from sandlot.core.jit import compiled, inline, natural
from sandlot.core.records import Doubles, Flags, Floats, Record, Records
from sandlot.core.streams import Stream
from sandlot.core.world import Seat
from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.pitch import LEFT, Mode, Pitch, face, put
from sandlot.engines.rcss.referee import begin_half, begin_match, finish_cycle, obey_under_referee
from sandlot.worlds.football.sight import Sight, snapshot
from sandlot.worlds.soccer import conduct, scripted, senses
from sandlot.worlds.soccer.formation import kick_off_place
from sandlot.worlds.soccer.mind import Mind, Occasion, Tactics
from sandlot.worlds.soccer.reading import Race, Reading, for_side, read_game
from sandlot.worlds.soccer.scripted import Style


class Terms(Record):
    paid_by_matrix: bool
    progress_reward: float
    defending: bool


class Racing(Record):
    """A `Race`, kept from one tick's decisions to the next's commands."""

    first: int
    second: int
    cycles: int
    point: complex
    offside: float


@compiled
class SoccerRules(NamedTuple):
    terms: Terms
    matrix: Doubles
    pitch: Pitch
    sight: Sight
    minds: Records[Mind]
    tactics: Records[Tactics]
    styles: Records[Style]
    races: Records[Racing]
    """Two for each player, the left side's first. With exact sight, all share the first two."""

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        begin_match(self.pitch)
        for tactics in self.tactics:
            scripted.adopt(tactics, self.styles[0])
        _kick_off(self, stream)
        self.sight.reset(self.pitch)
        _look(self, seats, stream)

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        pitch, play, terms = self.pitch, self.pitch.play, self.terms
        for index in range(len(seats)):
            known, mind = snapshot(self.sight, pitch, index), self.minds[index]
            action, side = natural(seats[index].action), pitch.players[index].side
            if terms.paid_by_matrix and mind.occasion == Occasion.ATTACK:
                seats[index].reward = self.matrix[senses.table_state(known, mind), action]
            reading, tactics = reading_of(self, index), self.tactics[natural(side)]
            command = conduct.command(known, play, reading, mind, tactics, action)
            self.sight.remember(pitch, index, command)
            obey_under_referee(pitch, index, command, stream)
        lead, x, in_play = (
            play.goals_left - play.goals_right,
            pitch.ball.position.real,
            play.mode == Mode.PLAY_ON,
        )
        finish_cycle(pitch, stream)
        paid = 0.0 if terms.paid_by_matrix else play.goals_left - play.goals_right - lead
        if in_play and play.mode == Mode.PLAY_ON:
            paid += terms.progress_reward * (pitch.ball.position.real - x)
        if play.mode == Mode.BEFORE_KICK_OFF:
            _kick_off(self, stream)
        for index in range(len(seats)):
            seats[index].reward += attack(pitch.players[index].side) * paid
            seats[index].terminated = play.mode == Mode.TIME_OVER
        _look(self, seats, stream)

    def sense(self, seat: int, features: Floats) -> None:
        known = snapshot(self.sight, self.pitch, seat)
        senses.sense(known, reading_of(self, seat), self.minds[seat], features)

    def state(self, seat: int) -> int:
        return senses.table_state(snapshot(self.sight, self.pitch, seat), self.minds[seat])

    def script(self, seat: int, script: int, stream: Stream) -> int:
        known, tactics = (
            snapshot(self.sight, self.pitch, seat),
            self.tactics[self.pitch.players[seat].side],
        )
        reading, mind = reading_of(self, seat), self.minds[seat]
        return scripted.choose(known, reading, mind, tactics, script, self.styles, self.matrix)

    def measure(self, seat: int, metrics: Doubles) -> None:
        play = self.pitch.play
        lead = attack(self.pitch.players[seat].side) * (play.goals_left - play.goals_right)
        metrics[0], metrics[1], metrics[2] = lead, lead > 0, play.goals_left + play.goals_right
        metrics[3] = play.timed_out / max(play.restarts, 1)


@inline
def reading_of(game: SoccerRules, seat: int) -> Reading:
    first = 0 if game.sight.exact else 2 * seat
    left, right = game.races[first], game.races[first + 1]
    reading = Reading(
        Race(left.first, left.second, left.cycles, left.point, left.offside),
        Race(right.first, right.second, right.cycles, right.point, right.offside),
    )
    return for_side(reading, game.pitch.players[seat].side)


@inline
def _kick_off(game: SoccerRules, stream: Stream) -> None:
    for index in range(len(game.minds)):
        player, mind = game.pitch.players[index], game.minds[index]
        put(player, attack(player.side) * kick_off_place(mind))
        face(player, 0.0 if player.side == LEFT else 180.0)
        conduct.forget(mind)
    begin_half(game.pitch, stream)


@inline
def _look(game: SoccerRules, seats: Records[Seat], stream: Stream) -> None:
    pitch = game.pitch
    game.sight.update(pitch)
    for index in range(len(seats)):
        known = snapshot(game.sight, pitch, index)
        if index == 0 or not game.sight.exact:
            reading = read_game(known, pitch.play)
            _keep(reading.ours, game.races[2 * index])
            _keep(reading.theirs, game.races[2 * index + 1])
        reading, mind = reading_of(game, index), game.minds[index]
        seats[index].deciding = conduct.must_decide(
            known, pitch.play, reading, mind, game.terms.defending
        )


@inline
def _keep(race: Race, kept: Racing) -> None:
    kept.first, kept.second, kept.cycles, kept.point, kept.offside = race
