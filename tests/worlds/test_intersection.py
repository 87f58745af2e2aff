import numpy as np
import pytest
import shapely
from shapely import LineString, Point, Polygon

import sandlot
from helpers import diarist, diary, game_of, play
from sandlot.core.player import OUTSIDE, Player
from sandlot.core.world import Seat
from sandlot.jit.records import column
from sandlot.maths.streams import Stream
from sandlot.runtime.game import Purpose
from sandlot.worlds.intersection import senses
from sandlot.worlds.intersection.cars import HALF_CAR, TICK, TOP_SPEED, Action, Car, steer
from sandlot.worlds.intersection.collisions import cars_collide, danger, hits_wall
from sandlot.worlds.intersection.road import ARM, HALF_WIDTH
from sandlot.worlds.intersection.world import Intersection

WALLS = shapely.union_all(
    [
        shapely.box(x * HALF_WIDTH, y * HALF_WIDTH, x * 200, y * 200)
        for x in (-1, 1)
        for y in (-1, 1)
    ]
)


def outline(car, half=HALF_CAR, shift=0):
    corners = np.array([half, -half.conjugate(), -half, half.conjugate()])
    return Polygon([(it.real, it.imag) for it in car.position + shift + car.facing * corners])


def scatter(cars, rng, along=ARM):
    for car in cars:
        place = complex(rng.uniform(-along, along), rng.uniform(-HALF_WIDTH, HALF_WIDTH))
        car.position, car.on_road = place * 1j ** rng.integers(2), True
        car.facing, car.speed = np.exp(2j * np.pi * rng.random()), rng.uniform(-1, TOP_SPEED)
        car.exit = 1j ** rng.integers(4)
        steer(car, Action.NOTHING)


def test_rays_agree_with_shapely():
    game, rng = game_of(Intersection(), OUTSIDE), np.random.default_rng(0)
    cars, kinds = game.rules.cars, set()
    for _ in range(150):
        scatter(cars, rng, along=25)
        beam = HALF_CAR + complex(senses.BEAM, senses.BEAM)
        others = shapely.union_all([outline(car, beam) for car in cars[1:]])
        start = Point(cars[0].position.real, cars[0].position.imag)
        for angle, seen in zip(senses.RAY_ANGLES, game.sense(0)[:40].reshape(10, 4)):
            end = cars[0].position + cars[0].facing * np.exp(1j * np.radians(angle)) * senses.RANGE
            ray = LineString([start, (end.real, end.imag)])
            hits = [
                start.distance(ray & it) if ray.intersects(it) else np.inf for it in (WALLS, others)
            ]
            distances = [*hits, senses.RANGE]
            assert seen[:3].tolist() == np.eye(3)[np.argmin(distances)].tolist()
            assert seen[3] == pytest.approx(min(distances), abs=1e-3)
            kinds.add(np.argmin(distances))
    assert len(kinds) == 3


def test_collisions_agree_with_shapely_and_none_slips_between_ticks():
    rng, (one, other) = np.random.default_rng(1), (cars := Car.many(2))
    hits = only_in_between = 0
    for _ in range(3000):
        scatter(cars, rng, along=6)
        for car in cars:  # so that some graze a corner between two ticks
            car.travel = car.facing * rng.choice([car.speed, TOP_SPEED, TOP_SPEED]) * TICK
        ends = outline(one), outline(one, shift=one.travel - other.travel)
        expected = (ends[0] | ends[1]).convex_hull.intersects(outline(other))
        assert cars_collide(one, other) == cars_collide(other, one) == expected
        hits += expected
        only_in_between += expected and not any(it.intersects(outline(other)) for it in ends)
        swept = (outline(one) | outline(one, shift=one.travel)).convex_hull
        assert hits_wall(one) == swept.intersects(WALLS)
    assert hits > 300
    assert only_in_between > 0


def test_a_mirrored_scene_plays_out_as_the_exact_mirror_image():
    rng, (order, signs) = np.random.default_rng(2), senses.mirrored_features()
    games = [game_of(Intersection(trips=1), OUTSIDE) for _ in range(2)]
    swap = [0, 1, 2, Action.RIGHT, Action.LEFT]
    for _ in range(10):
        for game in games:
            game.start(0, Purpose.TRAINING)
            game.play()
        scatter(games[0].rules.cars, rng)
        for car, image in zip(*(game.rules.cars for game in games)):
            image.on_road, image.speed = True, car.speed
            for name in ("position", "facing", "exit"):
                image[name] = car[name].conjugate()
        while games[0].buffers.clock.playing and games[0].buffers.clock.tick < 30:
            for seat, action in enumerate(rng.integers(5, size=8)):
                mirrored = games[1].sense(seat)[order] * np.float32(signs)
                assert games[0].sense(seat).tolist() == mirrored.tolist()
                games[0].buffers.seats[seat].action = action
                games[1].buffers.seats[seat].action = swap[action]
            for game in games:
                game.play()
            assert len({column(game.buffers.seats, "reward").tobytes() for game in games}) == 1
        left = column(games[0].rules.cars, "metres_left")
        assert left.tolist() == column(games[1].rules.cars, "metres_right").tolist()


def test_speeds_and_turning_are_a_cars():
    car = Car.one()
    steer(car, Action.RIGHT)
    assert car.facing == 1  # not at rest
    for _ in range(14):
        steer(car, Action.FASTER)
    assert car.speed == TOP_SPEED
    steer(car, Action.RIGHT)
    assert 0 < np.angle(car.facing) / TICK * TOP_SPEED < 5  # under half a g, towards +y
    speeds = []
    for _ in range(9):
        steer(car, Action.SLOWER)
        speeds.append(car.speed)
    assert speeds == [6, 5, 4, 3, 2, 1, 0, -1, -1]


@pytest.mark.parametrize(
    ("position", "facing", "ticks", "outcome"),
    [
        (ARM - 0.5, 1, 0, [1, 0, 0]),
        ((ARM - 0.5) * 1j, 1j, 0, [0, 1, 0]),
        (20 + (HALF_WIDTH - 2.5) * 1j, 1j, 0, [0, 1, 0]),
        (0, 1, 299, [0, 0, 1]),
    ],
    ids=["arrives", "wrong arm", "wall", "times out"],
)
def test_how_a_trip_ends(position, facing, ticks, outcome):
    world = Intersection(cars=2, trips=1, progress_reward=0)
    rules, seats, metrics = world.new_rules(), Seat.many(2), np.zeros(4)
    car, rules.cars[1].trips = rules.cars[0], 1
    car.on_road, car.position, car.facing, car.speed = True, position, facing, 5.0
    car.trip_ticks = ticks
    rules.step(seats, np.ones((2, 5), bool), Stream.one())
    rules.measure(0, metrics)
    assert metrics[:3].tolist() == outcome
    paid = np.dot(outcome, [world.arrival_reward, world.crash_reward, 0]) + world.tick_reward
    assert (seats[0].reward, seats[0].terminated) == (pytest.approx(paid), True)


def test_a_trips_value_ends_with_the_trip():
    player = diarist(0.9)
    play(game_of(Intersection(), player), 1)
    log = diary(player)
    assert ((log.discount == 0).sum(), log.last.sum()) == (8 * 5, 8)


def test_parking_is_a_time_out_even_for_cars_that_never_get_in():
    game = game_of(Intersection(cars=32, time_limit=200), OUTSIDE)
    while game.buffers.clock.episode == 0:
        game.play()
        for car in game.rules.cars:
            car.speed = 0.0
    assert game.collect().metrics[0, :, :3].mean(axis=0).tolist() == [0, 0, 1]


def test_a_car_enters_with_room_to_stop():
    game = game_of(Intersection(cars=32), diarist(1.0), tick_by_tick=True)
    for _ in range(1000):
        game.play()
        cars = np.asarray(game.rules.cars)
        on_road = cars[cars["on_road"]]
        for place in on_road["position"][on_road["trip_ticks"] == 0]:
            assert np.sort(abs(on_road["position"] - place))[1:].min(initial=99) >= 12


def test_sensor_noise_has_its_standard_deviation():
    noisy, clean = (game_of(Intersection(sensor_noise=it), OUTSIDE) for it in (0.5, 0))
    errors = []
    for _ in range(300):
        for game in (noisy, clean):
            game.play()
        seen, true = (game.sense(0)[3:40:4] for game in (noisy, clean))
        errors += list((seen - true)[(true > 3) & (true < senses.RANGE - 3)])
    assert (np.mean(errors), np.std(errors)) == pytest.approx((0, 0.5), abs=0.04)


@pytest.mark.parametrize(("driver", "left_share"), [("blind-left", 1), ("blind-right", 0)])
def test_the_conflict_is_real_whichever_side_a_blind_driver_keeps(driver, left_share):
    metrics = sandlot.evaluate("intersection", driver, episodes=100).metrics
    assert metrics["crash_rate"].low > 0.2
    assert metrics["left_share"].mean == pytest.approx(left_share, abs=0.1)


@pytest.mark.parametrize("script", [1, 2])
def test_a_blind_driver_alone_on_the_road_always_arrives(script):
    game = game_of(
        Intersection(cars=2, trips=40, time_limit=10_000), Player(script=script), tick_by_tick=True
    )
    game.play()
    game.rules.cars[1].on_road, game.rules.cars[1].trips = False, 40
    assert play(game, 1).metrics[0, 0, 0] == 1


def test_many_trips_have_time_to_be_made():
    result = sandlot.evaluate("intersection", "hand-coded", episodes=2, trips=30)
    assert result.metrics["arrival_rate"].mean == 1.0


def test_parking_wins_only_the_crash_rate():
    def park(features):
        return Action.SLOWER if features[40] > 0.1 else Action.NOTHING

    metrics = sandlot.evaluate("intersection", park, episodes=2, trips=1, trip_ticks=40).metrics
    assert [metrics[name].mean for name in ("arrival_rate", "crash_rate")] == [0, 0]


@pytest.mark.parametrize(("driver", "left_share"), [("hand-coded", 0), ("hand-coded-left", 1)])
def test_careful_drivers_neither_jam_nor_crash_among_sixteen(driver, left_share):
    metrics = sandlot.evaluate("intersection", driver, episodes=50, cars=16).metrics
    assert metrics["arrival_rate"].mean > 0.98
    assert metrics["crash_rate"].mean == 0
    assert metrics["left_share"].mean == pytest.approx(left_share, abs=0.01)


@pytest.mark.parametrize(
    ("others", "left_share"), [("hand-coded", 0), ("hand-coded-left", 1), ("self", 0)]
)
def test_a_conformist_keeps_the_side_of_the_others(others, left_share):
    metrics = sandlot.evaluate("intersection", "conformist", episodes=20, vs=others).metrics
    assert metrics["left_share"].mean == pytest.approx(left_share, abs=0.1)


@pytest.mark.parametrize(
    ("gap", "travel", "expected"),
    [(12.8, -1.0, 0.5), (12.8, 1.0, 0.0), (30.0, -1.0, 0.0), (12.8 + 2.5j, -1.0, 0.0)],
)
def test_danger_is_how_soon_two_cars_would_graze(gap, travel, expected):
    cars = Car.many(2, on_road=True, position=[0j, gap], travel=[1.0, travel])
    assert danger(cars, 0) == pytest.approx(expected)
