"""The state of a round."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sandlot.jit.decorators import compiled, inline, natural
from sandlot.jit.records import Doubles, Integers, Record, Records

HALF_BOX = 18.0
TOP_SPEED = 8.0
BODY_RATE, GUN_RATE, RADAR_RATE = (math.radians(degrees) for degrees in (10.0, 20.0, 45.0))
WEAKEST, STRONGEST = 0.1, 3.0
NOBODY = -1
VERSIONS = ("1.9.3.9", "1.11.1")
SCORES = ("survival", "last_survivor", "bullet_damage", "bullet_kill", "ram_damage", "ram_kill")

_SLOWEST_BULLET = 11.0


class Parameters(Record):
    width: float = 800.0
    height: float = 600.0
    gun_cooling: float = 0.1
    inactivity_turns: int = 450
    newer: bool
    """Version 1.11.1."""
    shuffled: bool = True
    """Recordings were made with every shuffle left out."""


class Robot(Record):
    team: int
    leader: int
    """Its team's first member; itself, if it fights alone."""
    droid: bool
    advanced: bool
    alive: bool

    position: complex
    box: complex
    """Where others find it. After a ram, that is not where it is."""
    heading: float
    facing: complex
    gun_heading: float
    radar_heading: float
    velocity: float
    energy: float
    gun_heat: float

    distance: float
    body_turn: float
    gun_turn: float
    radar_turn: float
    max_velocity: float
    max_turn_rate: float
    adjust_gun_for_body: bool
    adjust_radar_for_gun: bool
    adjust_radar_for_body: bool
    fire: float
    """The power asked for in the coming turn, or 0."""
    assist: float
    """The heading that aim assist would give that bullet, or NaN."""
    scan: bool

    overshooting: bool
    rammed: bool
    """It was at fault in a ram when it last moved."""
    beam: complex
    last_beam: complex
    """The radar's direction, after and before this turn."""
    gun_was_with_radar: bool
    may_assist: bool

    survival: float
    last_survivor: float
    bullet_damage: float
    bullet_kill: float
    ram_damage: float
    ram_kill: float
    firsts: int


class Bullet(Record):
    number: int
    owner: int
    power: float
    heading: float
    velocity: complex
    position: complex
    last_position: complex
    flying: bool


class Kind(IntEnum):
    """Events, in rising order of priority."""

    DEATH = 0
    SCAN = 1
    HIT_BY_BULLET = 2
    HIT_WALL = 3
    HIT_ROBOT = 4
    BULLET_HIT = 5
    BULLET_HIT_BULLET = 6
    BULLET_MISSED = 7
    ROBOT_DEATH = 8
    WIN = 9


class Event(Record):
    """Each kind sets only the fields that Robocode's event has."""

    robot: int
    kind: int
    turn: int
    other: int
    bearing: float
    distance: float
    place: complex
    """Where a scan's bearing and distance point."""
    energy: float
    heading: float
    velocity: float
    power: float
    other_power: float
    """Like `place` and `heading`, that of the other bullet in a collision of two."""
    at_fault: bool


class Round(Record):
    turn: int
    bullets: int
    """How many are flying. They come first in their array, the oldest first."""
    fired: int
    shots: int
    events: int
    deaths: int
    """Like `shots` and `events`, in this turn."""
    idle_turns: int
    idle_pool: float
    over: bool


@compiled
class Arena(NamedTuple):
    parameters: Parameters
    round: Round
    robots: Records[Robot]
    bullets: Records[Bullet]
    shots: Records[Bullet]
    """Those fired in this turn, as they left the gun."""
    events: Records[Event]
    harm: Doubles
    """[team, victim]: what a kill's bonus is a share of."""
    order: Integers
    """Room for a shuffle."""


def new_arena(parameters: Parameters, teams: list[int]) -> Arena:
    """`teams` has each robot's team, numbered from 0."""
    count = len(teams)
    flight = math.hypot(parameters.width, parameters.height) / _SLOWEST_BULLET
    bullets = count * (math.ceil(flight * min(parameters.gun_cooling, 1.0)) + 2)
    return Arena(
        parameters=parameters,
        round=Round.one(),
        robots=Robot.many(count, team=teams, leader=[teams.index(team) for team in teams]),
        bullets=Bullet.many(bullets),
        shots=Bullet.many(count),
        events=Event.many(2 * bullets + count * (2 * count + 4)),
        harm=np.zeros((count, count)),
        order=np.zeros(bullets, np.int64),
    )


@inline
def announce(arena: Arena, robot: int, kind: Kind, other: int) -> int:
    """Begin an event for `robot`, and return its place in `arena.events`."""
    index = natural(arena.round.events)
    event = arena.events[index]
    event.robot, event.kind, event.turn, event.other = robot, kind.value, arena.round.turn, other
    arena.round.events += 1
    return index
