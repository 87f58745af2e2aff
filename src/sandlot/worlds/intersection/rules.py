"""Traffic at the crossing. Each seat makes a fixed number of trips, one after another."""

from typing import NamedTuple

from sandlot.core.world import Seat
from sandlot.jit.decorators import compiled, inline
from sandlot.jit.records import Doubles, Flags, Floats, Record, Records
from sandlot.maths.geometry import clamp, dot, length, seen_from, square
from sandlot.maths.streams import Stream, below, between, subkey
from sandlot.worlds.intersection import senses
from sandlot.worlds.intersection.cars import HALF_CAR, Car, steer
from sandlot.worlds.intersection.collisions import cars_collide, danger, hits_wall, may_collide
from sandlot.worlds.intersection.road import (
    ARM,
    ARMS,
    HALF_WIDTH,
    arm_of,
    metres_to_go,
    offset_to_the_right,
)
from sandlot.worlds.intersection.scripted import drive
from sandlot.worlds.intersection.senses import Rays

ENTRY_SPEED = 3.0
CLEAR_ENTRY = 12.0
"""Metres of the arm that must be empty for a car to enter: room for it and another to stop."""
_ENTRY_SPREAD = 0.5
_WIDEST_ENTRY = HALF_WIDTH - 3.0
_SPACE = 8.0 + 6.0j


class TripSettings(Record):
    trips: int
    trip_ticks: int
    sensor_noise: float
    arrival_reward: float
    crash_reward: float
    tick_reward: float
    progress_reward: float
    closeness_reward: float
    head_on_reward: float
    danger_reward: float


@compiled
class IntersectionRules(NamedTuple):
    settings: TripSettings
    cars: Records[Car]
    rays: Rays
    noise: Stream

    def reset(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        for car in self.cars:
            car.on_road, car.position, car.facing, car.exit = False, 0j, 1 + 0j, 1 + 0j
            car.trips = car.arrivals = car.crashes = 0
            car.speed = car.last_offset = car.metres_left = car.metres_right = 0.0
        _let_cars_in(self, seats, stream)

    def step(self, seats: Records[Seat], legal: Flags, stream: Stream) -> None:
        cars = self.cars
        for index in range(len(cars)):
            car = cars[index]
            if car.on_road:
                steer(car, seats[index].action)
                car.crashed = hits_wall(car)
                for earlier in range(index):
                    is_near = cars[earlier].on_road & may_collide(car, cars[earlier])
                    if is_near and cars_collide(car, cars[earlier]):
                        car.crashed = cars[earlier].crashed = True
        for index in range(len(cars)):
            if cars[index].on_road:
                _move(self.settings, cars[index], seats[index])
        for index in range(len(cars)):
            if cars[index].on_road:
                seats[index].reward += self.settings.closeness_reward * _closeness(cars, index)
                seats[index].reward += self.settings.head_on_reward * _head_on(cars, index)
                if self.settings.danger_reward != 0.0:
                    seats[index].reward += self.settings.danger_reward * danger(cars, index)
        _let_cars_in(self, seats, stream)

    def sense(self, seat: int, features: Floats) -> None:
        car = self.cars[seat]
        self.rays.cast(self.cars, seat)
        self.noise.position = car.noise_key
        senses.sense(car, self.rays, self.settings.sensor_noise, self.noise, features)

    def state(self, seat: int) -> int:
        self.rays.cast(self.cars, seat)
        return senses.table_state(self.cars[seat], self.rays)

    def script(self, seat: int, script: int, stream: Stream) -> int:
        return drive(self.cars, seat, script)

    def measure(self, seat: int, metrics: Doubles) -> None:
        car, trips = self.cars[seat], self.settings.trips
        metres = car.metres_left + car.metres_right
        metrics[0], metrics[1] = car.arrivals / trips, car.crashes / trips
        metrics[2] = (trips - car.arrivals - car.crashes) / trips
        metrics[3] = car.metres_left / metres if metres > 0.0 else 0.5


@inline
def _move(settings: TripSettings, car: Car, seat: Seat) -> None:
    to_go = metres_to_go(car.position, car.exit)
    car.position += car.travel
    car.trip_ticks += 1
    progress = to_go - metres_to_go(car.position, car.exit)
    seat.reward = settings.tick_reward + settings.progress_reward * progress
    offset = offset_to_the_right(car.position, car.facing)
    car.metres_left += length(car.travel) * (offset < 0.0)
    car.metres_right += length(car.travel) * (offset > 0.0)

    has_left = max(abs(car.position.real), abs(car.position.imag)) > ARM
    if car.crashed or (has_left and arm_of(car.position) != car.exit):
        car.crashes += 1
        seat.reward += settings.crash_reward
    elif has_left:
        car.arrivals += 1
        car.last_offset = clamp(offset, -_WIDEST_ENTRY, _WIDEST_ENTRY)
        seat.reward += settings.arrival_reward
    elif car.trip_ticks < settings.trip_ticks:
        return
    car.on_road = False
    car.trips += 1
    seat.cut, seat.terminated = True, car.trips == settings.trips


@inline
def _closeness(cars: Records[Car], seat: int) -> float:
    """How far the nearest car's centre is inside an ellipse round this one: 0 at its edge, to 1."""
    me, least = cars[seat], 1.0
    for index in range(len(cars)):
        gap = seen_from(me.facing, cars[index].position - me.position)
        reach = square(complex(gap.real * (1.0 / _SPACE.real), gap.imag * (1.0 / _SPACE.imag)))
        least = min(least, reach + ((index == seat) | (not cars[index].on_road)))
    return 1.0 - least


@inline
def _head_on(cars: Records[Car], seat: int) -> float:
    """How nearly an oncoming car on the same arm, however far, is on the same line: 0 to 1."""
    me, arm, least = cars[seat], arm_of(cars[seat].position), _SPACE.imag
    for other in cars:
        gap = seen_from(arm, other.position - me.position)
        closing = (gap.real * dot(arm, me.facing) > 0.0) & (gap.real * dot(arm, other.facing) < 0.0)
        on_the_arm = other.on_road & (dot(arm, other.position) > HALF_WIDTH)
        least = min(least, abs(gap.imag) + _SPACE.imag * (not (on_the_arm & closing)))
    return 1.0 - least / _SPACE.imag


@inline
def _let_cars_in(game: IntersectionRules, seats: Records[Seat], stream: Stream) -> None:
    cars = game.cars
    first = below(stream, len(cars))  # so that no seat is ahead in the queue
    for turn in range(first, first + len(cars)):
        index = turn if turn < len(cars) else turn - len(cars)
        car = cars[index]
        if not car.on_road and car.trips < game.settings.trips:
            arm = below(stream, len(ARMS))
            if _is_clear(cars, ARMS[arm]):
                right = car.last_offset + between(stream, -_ENTRY_SPREAD, _ENTRY_SPREAD)
                car.position = ARMS[arm] * complex(ARM - HALF_CAR.real, -right)
                car.entry, car.facing, car.speed = ARMS[arm], -ARMS[arm], ENTRY_SPEED
                car.exit = ARMS[(arm + 1 + below(stream, len(ARMS) - 1)) % len(ARMS)]
                car.on_road, car.trip_ticks = True, 0
        car.noise_key = subkey(stream.position, index)
        seats[index].deciding = car.on_road


@inline
def _is_clear(cars: Records[Car], arm: complex) -> bool:
    taken = False
    for car in cars:
        taken |= car.on_road & (dot(arm, car.position) > ARM - HALF_CAR.real - CLEAR_ENTRY)
    return not taken
