"""A game in the corridor. All choose at once, and then move one by one in a random order."""

import math
from typing import NamedTuple

from sandlot.core.world import Seat
from sandlot.jit.decorators import compiled, inline, natural
from sandlot.jit.records import Doubles, Flags, Floats, Integers, Records
from sandlot.maths.streams import Stream, below
from sandlot.worlds.corridor.agents import Action, Agent, way_along, way_from
from sandlot.worlds.corridor.grid import CLOCKWISE, NO_CORNER, Grid
from sandlot.worlds.corridor.scripted import hand_coded
from sandlot.worlds.corridor.senses import Seen

PROGRESS_REWARD = 1.0
BLOCKED_REWARD = -2.0
BACKWARD_REWARD = -1.0


@compiled
class CorridorRules(NamedTuple):
    grid: Grid
    compass: bool
    agents: Records[Agent]
    blocked: Flags
    """For each square: a wall or an agent is there."""
    order: Integers

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        for square in range(len(self.blocked)):
            self.blocked[square] = self.grid.squares[square].wall
        for index in range(len(self.agents)):
            agent = self.agents[index]
            agent.square = self.grid.starts[index]
            agent.facing = agent.way = way_along(self.grid.squares[agent.square].edge, agent.group)
            agent.forward_moves = agent.active_rewards = 0
            agent.laps = agent.cooperative_reward = 0.0
            self.blocked[agent.square] = True
        _look_around(self, seats)

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        for index in range(len(self.order)):
            place = natural(below(stream, index + 1))
            self.order[index] = self.order[place]
            self.order[place] = index
        for turn in self.order:
            index = natural(turn)
            seats[index].reward = _act(self, self.agents[index], seats[index].action)
        for index in range(len(self.agents)):
            if self.agents[index].rivals:
                seats[index].reward += _reward_for_resolving(self, self.agents[index])
        _look_around(self, seats)

    def sense(self, seat: int, features: Floats) -> None:
        state = self.agents[seat].state
        for digit in range(len(features)):
            features[digit] = state >> 2 * digit & 3

    def state(self, seat: int) -> int:
        return self.agents[seat].state

    def script(self, seat: int, script: int, stream: Stream) -> int:
        return hand_coded(self.grid, self.agents, self.blocked, self.agents[seat])

    def measure(self, seat: int, metrics: Doubles) -> None:
        agent = self.agents[seat]
        metrics[0], metrics[1] = agent.laps, agent.forward_moves
        metrics[2], metrics[3] = agent.cooperative_reward, agent.active_rewards


@inline
def _act(game: CorridorRules, agent: Agent, action: int) -> float:
    if action == Action.FORWARD:
        agent.forward_moves += 1
        goes_the_right_way = agent.facing == agent.way
        if not _move(game, agent, game.grid.steps[agent.facing]):
            return BLOCKED_REWARD
        return PROGRESS_REWARD if goes_the_right_way else 0.0
    if action == Action.BACKWARD:
        _move(game, agent, -game.grid.steps[agent.facing])
        return BACKWARD_REWARD
    if action != Action.STOP:
        agent.facing = (agent.facing + (1 if action == Action.RIGHT else 3)) & 3
    return 0.0


@inline
def _move(game: CorridorRules, agent: Agent, step: int) -> bool:
    square, target = natural(agent.square), natural(agent.square + step)
    if game.blocked[target]:
        return False
    before, after = game.grid.squares[square], game.grid.squares[target]
    game.blocked[square], game.blocked[target] = False, True
    agent.square = target
    gone = after.bearing - before.bearing
    if abs(gone) > 0.5:  # across the line where bearings start again
        gone -= math.copysign(1.0, gone)
    agent.laps += gone if agent.group == CLOCKWISE else -gone
    if after.corner != NO_CORNER:
        agent.way = way_from(after.corner, agent.group)
    return True


@inline
def _reward_for_resolving(game: CorridorRules, agent: Agent) -> float:
    """If a rival is now in another lane, the inner agent gave way and the outer was given it."""
    is_inner = game.grid.squares[agent.square].inner
    for index in range(len(game.agents)):
        parted = game.grid.squares[game.agents[index].square].inner != is_inner
        if agent.rivals >> index & 1 and parted:
            reward = agent.passive_reward if is_inner else agent.active_reward
            agent.active_rewards += not is_inner
            agent.cooperative_reward += reward
            return reward
    return 0.0


@inline
def _look_around(game: CorridorRules, seats: Records[Seat]) -> None:
    """Work out each agent's state, and whom it is in conflict with."""
    grid = game.grid
    for index in range(len(game.agents)):
        agent = game.agents[index]
        square, facing = natural(agent.square), natural(agent.facing)
        state = grid.walls_seen[square, facing] + agent.group
        if game.compass:
            state += 4 * ((agent.way - agent.facing) & 3)
        digits, opponents = grid.digits[facing, natural(len(grid.squares) - square) :], 0
        for other in game.agents:
            digit = digits[natural(other.square)]
            state += digit * (Seen.CLOCKWISE.value + other.group)
            opponents |= digit * (other.group ^ agent.group)
        agent.state, agent.rivals = state, _rivals(game, agent) if opponents else 0
        seats[index].deciding, seats[index].engaged = True, opponents != 0


@inline
def _rivals(game: CorridorRules, agent: Agent) -> int:
    """A bit for each agent of the other group that is near, and in the same lane."""
    squares, rivals = game.grid.squares, 0
    for number in range(len(game.agents)):
        other = game.agents[number]
        near = game.grid.in_conflict_range[agent.facing, len(squares) + other.square - agent.square]
        same_lane = squares[other.square].inner == squares[agent.square].inner
        rivals |= int(near & same_lane & (other.group != agent.group)) << number
    return rivals
