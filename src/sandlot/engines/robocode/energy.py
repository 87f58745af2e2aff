"""Energy, death, and the points that harm earns."""

from sandlot.engines.robocode.arena import NOBODY, Arena, Kind, Robot, Round, announce
from sandlot.jit.decorators import inline, kernel

_SPENT = 0.01
_IDLE_POOL = 10.0
_LEADER_PENALTY = 30.0
_DRAIN = 0.1


@kernel
def set_energy(robot: Robot, energy: float) -> None:
    robot.energy = energy
    if energy < _SPENT:
        _disable(robot)


@kernel
def lose_energy(state: Round, robot: Robot, loss: float) -> None:
    """A loss that counts as activity."""
    left = robot.energy - loss
    _count_activity(state, robot.energy - left)
    set_energy(robot, left)


@kernel
def _disable(robot: Robot) -> None:
    robot.energy = robot.distance = robot.body_turn = 0.0


@kernel
def _count_activity(state: Round, energy: float) -> None:
    state.idle_pool += energy
    while state.idle_pool >= _IDLE_POOL:
        state.idle_pool -= _IDLE_POOL
        state.idle_turns = 0


@inline
def drain(arena: Arena, index: int) -> None:
    """What a robot suffers each turn once the field has been idle for too long."""
    robot = arena.robots[index]
    if robot.energy == 0.0:
        kill(arena, index)
        return
    robot.energy -= _DRAIN
    if robot.energy < _DRAIN:
        _disable(robot)


@kernel
def kill(arena: Arena, index: int) -> None:
    arena.robots[index].alive = False
    arena.round.deaths += 1
    _count_activity(arena.round, _IDLE_POOL)
    announce(arena, index, Kind.DEATH, NOBODY)
    for mate in arena.robots:
        if mate.alive and mate.leader == index:
            lose_energy(arena.round, mate, _LEADER_PENALTY)
