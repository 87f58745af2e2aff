"""A battle of one round or more between two teams. The first has the first seats."""

from typing import NamedTuple

from sandlot.core.world import Seat
from sandlot.engines.robocode.arena import NOBODY, Arena, Robot
from sandlot.engines.robocode.dispatch import Crew
from sandlot.engines.robocode.turn import begin_round, play_turn, score
from sandlot.jit.decorators import compiled, inline
from sandlot.jit.records import Doubles, Flags, Floats, Record, Records
from sandlot.maths.streams import Stream, below
from sandlot.worlds.tanks.duel.helm import FullHelm, split_choices
from sandlot.worlds.tanks.helm import Helm
from sandlot.worlds.tanks.scripted import HAND_CODED


class TankSettings(Record):
    rounds: int
    round_turns: int
    energy_reward: float
    win_reward: float


class Berth(Record):
    sample: int
    """The sample robot that is in control, if one is. Then the seat has nothing to decide."""
    is_out: bool
    """Its part in this round is over."""
    worth: float
    """What the seat has been paid for so far."""
    wins: int
    points: float
    """Like `wins`, in the rounds before this one."""


class Battle(Record):
    number: int
    """Of the round, from 0."""
    turns: int
    """Of the rounds before this one."""


@compiled
class TanksRules(NamedTuple):
    settings: TankSettings
    battle: Battle
    arena: Arena
    crew: Crew
    berths: Records[Berth]
    helm: Helm | FullHelm

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        self.battle.number = self.battle.turns = 0
        for berth in self.berths:
            berth.sample, berth.wins, berth.points = NOBODY, 0, 0.0
        _begin_round(self, seats, legal, stream)

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        arena, settings = self.arena, self.settings
        for index in range(len(seats)):
            if arena.robots[index].alive and self.berths[index].sample == NOBODY:
                self.helm.command(arena, index, seats[index], stream)
        play_turn(arena, stream)
        is_last = self.battle.number == settings.rounds - 1
        for index in range(len(seats)):
            seat, robot, berth = seats[index], arena.robots[index], self.berths[index]
            if berth.is_out:
                continue
            seat.reward = settings.energy_reward * (_worth(robot) - berth.worth)
            berth.worth, berth.is_out = _worth(robot), arena.round.over or not robot.alive
            if berth.is_out:
                seat.reward += settings.win_reward if robot.alive else -settings.win_reward
                seat.terminated, seat.cut = is_last, not is_last
            if berth.sample == NOBODY:
                self.helm.look(arena, index)
                seat.deciding = self.helm.must_decide(arena, index, legal[index]) and robot.alive
            elif not berth.is_out:
                self.crew.run(arena, index)
        if arena.round.over or arena.round.turn >= settings.round_turns:
            for seat in seats:
                seat.truncated, seat.cut = is_last and not seat.terminated, not is_last
            if not is_last:
                _close_round(self)
                _begin_round(self, seats, legal, stream)

    def sense(self, seat: int, features: Floats) -> None:
        self.helm.observe(self.arena, seat, features)

    def state(self, seat: int) -> int:
        return self.helm.table_state(self.arena, seat)

    def script(self, seat: int, script: int, stream: Stream) -> int:
        if script == HAND_CODED:
            return self.helm.advise(self.arena, seat)
        if script > HAND_CODED:
            self.helm.hand_to_partner(seat, script - HAND_CODED - 1, stream)
        else:
            # The real Corners moves on after each lost round. This one draws its corner.
            self.crew.take_over(self.arena, seat, script, 90.0 * below(stream, 4))
            self.berths[seat].sample = script
        return 0

    def control(self, seat: int, script: int, stream: Stream, controls: Floats) -> None:
        choices = self.script(seat, script, stream)
        controls[0], controls[1], controls[2] = split_choices(choices)

    def review(self, seat: int, values: Floats) -> int:
        return self.helm.look_back(self.arena, seat, values)

    def measure(self, seat: int, metrics: Doubles) -> None:
        arena, rounds = self.arena, self.battle.number + 1
        ours = everyones = 0.0
        for index in range(len(self.berths)):
            points = self.berths[index].points + score(arena.robots[index])
            everyones += points
            ours += points * (arena.robots[index].team == arena.robots[seat].team)
        metrics[0] = (self.berths[seat].wins + _has_won(arena, seat)) / rounds
        metrics[1] = ours / everyones if everyones > 0.0 else 0.5
        metrics[2], metrics[3] = (self.battle.turns + arena.round.turn) / rounds, ours / rounds


@inline
def _begin_round(game: TanksRules, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
    arena = game.arena
    begin_round(arena, stream)
    for index in range(len(seats)):
        robot, berth = arena.robots[index], game.berths[index]
        robot.advanced, berth.is_out, berth.worth = True, False, _worth(robot)
        seats[index].deciding = True  # a sample robot is asked again, and so starts afresh
        if berth.sample == NOBODY:
            game.helm.switch_on(arena, index, game.battle.number == 0)
            seats[index].deciding = game.helm.must_decide(arena, index, legal[index])


@inline
def _close_round(game: TanksRules) -> None:
    game.battle.number += 1
    game.battle.turns += game.arena.round.turn
    for index in range(len(game.berths)):
        game.berths[index].wins += _has_won(game.arena, index)
        game.berths[index].points += score(game.arena.robots[index])


@inline
def _has_won(arena: Arena, seat: int) -> bool:
    standing = False
    for robot in arena.robots:
        standing |= robot.alive and robot.team == arena.robots[seat].team
    return standing and arena.round.over


@inline
def _worth(robot: Robot) -> float:
    return robot.energy + robot.bullet_damage
