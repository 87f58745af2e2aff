"""Where a tank has lately been."""

from typing import Annotated

from sandlot.engines.robocode.compass import along, relative
from sandlot.jit.decorators import kernel
from sandlot.jit.records import Record, Records

KEPT = 32
STILL = 1e-6


class Pose(Record):
    place: complex
    heading: float
    facing: complex
    velocity: float
    energy: float
    spin: float
    """Radians a turn."""
    gear: float
    """1 or -1: whether it last moved forwards or backwards."""
    since_reversal: int
    since_slowing: int


class Track(Record):
    poses: Annotated[Records[Pose], KEPT]


@kernel
def slot(turn: int) -> int:
    return turn & (KEPT - 1)


@kernel
def begin(track: Track, place: complex, heading: float, velocity: float, energy: float) -> None:
    """As if the tank had always been so."""
    for pose in track.poses:
        pose.place, pose.heading, pose.facing = place, heading, along(heading)
        pose.velocity, pose.energy, pose.spin, pose.gear = velocity, energy, 0.0, 1.0
        pose.since_reversal = pose.since_slowing = 0


@kernel
def extend(
    track: Track, turn: int, place: complex, heading: float, velocity: float, energy: float
) -> None:
    last, pose = track.poses[slot(turn - 1)], track.poses[slot(turn)]
    pose.place, pose.heading, pose.facing = place, heading, along(heading)
    pose.velocity, pose.energy, pose.spin = velocity, energy, relative(heading - last.heading)
    pose.gear = last.gear if abs(velocity) < STILL else 1.0 if velocity > 0.0 else -1.0
    pose.since_reversal = last.since_reversal + 1 if pose.gear == last.gear else 0
    pose.since_slowing = 0 if abs(velocity) < abs(last.velocity) - STILL else last.since_slowing + 1
