"""A round between two teams. The first has the first seats."""

from typing import NamedTuple

from sandlot.core.world import Seat
from sandlot.engines.robocode.arena import Arena, Robot
from sandlot.engines.robocode.dispatch import Crew
from sandlot.engines.robocode.turn import begin_round, play_turn, score
from sandlot.jit.decorators import compiled, inline, macro, natural
from sandlot.jit.records import Doubles, Flags, Floats, Record, Records
from sandlot.maths.streams import Stream, below
from sandlot.worlds.tanks import piloting, radar, scripted, senses
from sandlot.worlds.tanks.radar import Cockpit, Contact, Pilot


class TankSettings(Record):
    fine: bool
    energy_reward: float
    win_reward: float


class Berth(Record):
    sample: bool
    """One of Robocode's sample robots is in control, and the seat has nothing more to decide."""
    worth: float
    """What the seat has been paid for so far."""


@compiled
class TanksRules(NamedTuple):
    settings: TankSettings
    arena: Arena
    crew: Crew
    berths: Records[Berth]
    pilots: Records[Pilot]
    contacts: Records[Contact]
    """Each pilot's, one after another."""

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        begin_round(self.arena, stream)
        for index in range(len(seats)):
            cockpit, berth = cockpit_of(self, index), self.berths[index]
            cockpit.me.advanced, berth.sample, berth.worth = True, False, _worth(cockpit.me)
            radar.switch_on(cockpit, index)
            radar.pick_target(cockpit, index)
            seats[index].deciding = True

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        arena, settings = self.arena, self.settings
        for index in range(len(seats)):
            if arena.robots[index].alive and not self.berths[index].sample:
                piloting.command(
                    cockpit_of(self, index), settings.fine, natural(seats[index].action)
                )
        play_turn(arena, stream)
        for index in range(len(seats)):
            seat, robot, berth = seats[index], arena.robots[index], self.berths[index]
            if seat.terminated:
                continue
            seat.reward = settings.energy_reward * (_worth(robot) - berth.worth)
            berth.worth = _worth(robot)
            if arena.round.over or not robot.alive:
                seat.reward += settings.win_reward if robot.alive else -settings.win_reward
                seat.terminated = True
            if not berth.sample:
                seat.deciding = _look(self, index)
            elif not seat.terminated:
                self.crew.run(arena, index)

    def sense(self, seat: int, features: Floats) -> None:
        if self.settings.fine:
            senses.sense_fine(cockpit_of(self, seat), features)
        else:
            senses.sense_chapter(cockpit_of(self, seat), features)

    def state(self, seat: int) -> int:
        cockpit = cockpit_of(self, seat)
        return senses.fine_state(cockpit) if self.settings.fine else senses.chapter_state(cockpit)

    def script(self, seat: int, script: int, stream: Stream) -> int:
        if script == scripted.HAND_CODED:
            return scripted.circle(cockpit_of(self, seat))
        # Corners moves on after each lost round. Rounds here owe nothing to the last, so it draws.
        self.crew.take_over(self.arena, seat, script, 90.0 * below(stream, 4))
        self.berths[seat].sample = True
        return 0

    def measure(self, seat: int, metrics: Doubles) -> None:
        team, ours, everyones, standing = self.arena.robots[seat].team, 0.0, 0.0, False
        for robot in self.arena.robots:
            everyones += score(robot)
            if robot.team == team:
                ours, standing = ours + score(robot), standing or robot.alive
        metrics[0] = standing and self.arena.round.over
        metrics[1] = ours / everyones if everyones > 0.0 else 0.5
        metrics[2], metrics[3] = self.arena.round.turn, ours


@macro
def cockpit_of(game: TanksRules, seat: int) -> Cockpit:
    count = len(game.pilots)
    contacts = game.contacts[seat * count : (seat + 1) * count]
    return Cockpit(game.arena.parameters, game.arena.robots[seat], game.pilots[seat], contacts)


@inline
def _look(game: TanksRules, seat: int) -> bool:
    """Take in the turn's events. True if the seat must decide."""
    cockpit, state = cockpit_of(game, seat), game.arena.round
    cockpit.pilot.turn = state.turn
    for event in game.arena.events[: natural(state.events)]:
        if event.robot == seat:
            radar.note(cockpit, event)
    radar.pick_target(cockpit, seat)
    return piloting.must_decide(cockpit, game.settings.fine)


@inline
def _worth(robot: Robot) -> float:
    return robot.energy + robot.bullet_damage
