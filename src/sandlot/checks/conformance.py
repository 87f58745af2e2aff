"""`sandlot check`: what every world, player and learner must do. Sandlot's own pass it too."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sandlot.core.player import Learner, Player
from sandlot.core.world import World
from sandlot.errors import SandlotError
from sandlot.evaluation.evaluation import Match, judge, judge_seated
from sandlot.files.own_code import Nameable, is_own, look_up, named, table_of, where_raised
from sandlot.jit.records import column
from sandlot.reports.pictures import Painter
from sandlot.runs.catalogue import LEARNERS, WORLDS
from sandlot.runs.plan import Plan, layered
from sandlot.runtime.game import Game, Purpose
from sandlot.runtime.loop import Episodes
from sandlot.runtime.pacing import Progress, Watcher, unwatched
from sandlot.runtime.random_player import RANDOM
from sandlot.training.session import Session

_TICKS = 400


class Check(NamedTuple):
    name: str
    fault: str | None


@dataclass(frozen=True)
class Checks:
    subject: str
    results: list[Check]

    @property
    def passed(self) -> bool:
        return not any(it.fault for it in self.results)

    def __str__(self) -> str:
        lines = (
            f"FAILED  {it.name}: {it.fault}" if it.fault else f"passed  {it.name}"
            for it in self.results
        )
        return "\n".join(lines)


class _FaultError(Exception):
    pass


def check(
    subject: Nameable,
    world: Nameable = "keepaway",
    *,
    settings: Mapping[str, Any] | None = None,
    watcher: Watcher = unwatched,
) -> Checks:
    """Try a world; or, in `world`, a learner or a player. It stops at once if that cannot run."""
    name = named(subject)
    found = look_up(name) if is_own(name) else None
    suite: list[Callable[[Any], None]]
    if name in WORLDS or (inspect.isclass(found) and issubclass(found, World)):
        tried: Any = Plan.resolve(layered({"world": table_of(subject)}, settings or {})).world
        suite = _WORLD_CHECKS
    elif name in LEARNERS or (inspect.isclass(found) and issubclass(found, Learner)):
        tables = {"world": table_of(world), "learner": table_of(subject), "episodes": 6}
        tried, suite = Plan.resolve(layered(tables, settings or {})), _LEARNER_CHECKS
    else:
        plan = Plan.resolve(layered({"world": table_of(world)}, settings or {}))
        tried, suite = Match(plan.world, plan.setup, name), _PLAYER_CHECKS
    results: list[Check] = []
    for trial in suite:
        watcher(Progress("Checking", len(results) / len(suite)))
        results.append(Check(trial.__name__.strip("_").replace("_", " "), _fault(trial, tried)))
        if results[-1].fault and len(results) <= (2 if suite is _WORLD_CHECKS else 1):
            break
    return Checks(name, results)


def _fault(trial: Callable[[Any], None], tried: object) -> str | None:
    try:
        trial(tried)
    except (_FaultError, SandlotError) as error:
        return str(error)
    except Exception as error:
        return where_raised(error)
    return None


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise _FaultError(fault)


def _game(world: World, player: Player = RANDOM, seed: int = 0, *, compiled: bool = True) -> Game:
    lineup = [(0, seat) for seat in range(len(world.places()))]
    game = Game(world, [player], [lineup], tick_by_tick=True, compiled=compiled)
    game.start(seed, Purpose.EVALUATION)
    return game


def _ticks(game: Game, count: int = _TICKS) -> Iterator[None]:
    for _ in range(count):
        game.play()
        game.buffers.clock.logged = 0
        yield


def _course(game: Game, count: int = _TICKS) -> list[bytes]:
    """What the seats are paid, and what they sense at the end, when that can touch no play."""
    course = [column(game.buffers.seat_states, "earned").tobytes() for _ in _ticks(game, count)]
    return course + [game.sense(seat).tobytes() for seat in range(len(game.buffers.seats))]


def _runs_uncompiled_within_its_arrays(world: World) -> None:
    """Compiled code checks no bounds, and plain Python does."""
    game = _game(world, compiled=False)
    for _ in _ticks(game, 2000 // len(world.places()) ** 2 + 5):
        game.sense(0), game.state(0)


def _compiles_and_lets_seats_decide(world: World) -> None:
    game = _game(world)
    decided = [column(game.buffers.seats, "deciding").any() for _ in _ticks(game)]
    _require(any(decided), f"no seat was `deciding` in {_TICKS} ticks")


def _a_seed_gives_the_same_games(world: World) -> None:
    used, fresh = _game(world, seed=1), _game(world)
    _course(used)
    used.start(0, Purpose.EVALUATION)
    fault = (
        "an earlier episode left a trace: `reset` must set everything, and draw only from `stream`"
    )
    _require(_course(used) == _course(fresh), fault)


def _a_copy_plays_on_identically(world: World) -> None:
    game = _game(world)
    _course(game, 12)
    twin = copy.deepcopy(game)
    _require(_course(game) == _course(twin), "some state is outside the rules' arrays")


def _features_and_states_stay_in_their_ranges(world: World) -> None:
    game, roles = _game(world), [place.role for place in world.places()]
    ranges = [np.array([(it.low, it.high) for it in role.features], np.float32) for role in roles]
    for _ in _ticks(game):
        game.buffers.features[:] = np.nan  # so that a feature that is never written shows
        for seat, role in enumerate(roles):
            features, (low, high), state = game.sense(seat), ranges[seat].T, game.state(seat)
            for index in np.flatnonzero(~((low <= features) & (features <= high))):
                name, span = role.features[index].name, f"{low[index]:g} to {high[index]:g}"
                raise _FaultError(f"the feature {name!r} was {features[index]:g}, outside {span}")
            _require(0 <= state < role.states, f"a state was {state}, of {role.states}")
        _require(np.isfinite(column(game.buffers.seats, "reward")).all(), "a reward was no number")
    for role in roles:
        _require(
            len({it.name for it in role.features}) == len(role.features),
            "two features share a name",
        )
        _require(
            all(it.unit and it.tile_width > 0 for it in role.features),
            "a feature has no unit or no tile width",
        )


def _sensing_and_drawing_change_nothing(world: World) -> None:
    watched, course = _game(world), []
    for _ in _ticks(watched):
        course.append(column(watched.buffers.seat_states, "earned").tobytes())
        for seat in range(len(world.places())):
            watched.sense(seat), watched.state(seat)
        figures = world.figures(watched.rules)
    Painter(world.backdrop()).paint(figures)
    _require(
        course + _course(watched, 0) == _course(_game(world)),
        "`sense`, `state` or `figures` changed the game",
    )


def _episodes_start_in_play_and_are_measured(world: World) -> None:
    game = Game(world, [RANDOM], [[(0, 0)] * len(world.places())])
    game.buffers.metrics[:] = np.nan
    game.play(100, 50_000)
    episodes = game.collect()
    _require(episodes.ticks.min() > 0, "an episode was over at its start")
    for metric, values in zip(world.metrics, np.moveaxis(episodes.metrics, -1, 0)):
        _require(np.isfinite(values).all(), f"`measure` gave no number for {metric.name}")
        _require(
            not metric.is_share or (abs(values - 0.5) <= 0.5).all(), f"{metric.name} left 0 to 1"
        )


def _its_scripted_players_play(world: World) -> None:
    roles = [place.role for place in world.places()]
    for seat, role in enumerate(roles):
        for name, script in role.scripts.items() if role not in roles[:seat] else ():
            lineup = [(int(other == role), 0) for other in roles]
            game = Game(world, [RANDOM, Player(script=int(script))], [lineup], tick_by_tick=True)
            for _ in _ticks(game, _TICKS // 4):
                action = game.buffers.seats[seat].action
                is_known = 0 <= action < max(1, len(role.actions)) or name in role.autopilots
                _require(is_known, f"{name} chose the action {action}")


def _plays_legal_actions(match: Match) -> None:
    judge(match, 3)


def _plays_the_same_for_a_seed(match: Match) -> None:
    _require(judge(match, 3) == judge(match, 3), "it must draw only from `stream`")


def _trained(session: Session) -> dict[str, bytes]:
    played: list[Episodes] = list(session.play())
    _require(sum(len(it.ticks) for it in played), "it played no episode")
    return {
        name: it.tobytes() for name, it in session.checkpoint().squads["player"].tensors.items()
    }


def _trains_and_its_policy_plays(plan: Plan) -> None:
    session = Session(plan)
    _require(_trained(session) != _untrained(plan), "training changed nothing that is saved")
    judge_seated(plan.world, session.frozen_seating(), 0, 2)


def _untrained(plan: Plan) -> dict[str, bytes]:
    tensors = Session(plan).checkpoint().squads["player"].tensors
    return {name: it.tobytes() for name, it in tensors.items()}


def _a_seed_gives_the_same_run(plan: Plan) -> None:
    _require(_trained(Session(plan)) == _trained(Session(plan)), "it must draw only from `stream`")


def _a_resumed_run_is_the_unbroken_one(plan: Plan) -> None:
    first = Session(Plan(plan.world, plan.learner, plan.setup.changed({"episodes": 3})))
    _trained(first)
    resumed = Session(plan, copy.deepcopy(first.checkpoint()))
    _require(_trained(resumed) == _trained(Session(plan)), "some of what it learns is not saved")


_WORLD_CHECKS: list[Callable[[Any], None]] = [
    _runs_uncompiled_within_its_arrays,
    _compiles_and_lets_seats_decide,
    _a_seed_gives_the_same_games,
    _a_copy_plays_on_identically,
    _features_and_states_stay_in_their_ranges,
    _sensing_and_drawing_change_nothing,
    _episodes_start_in_play_and_are_measured,
    _its_scripted_players_play,
]
_PLAYER_CHECKS: list[Callable[[Any], None]] = [_plays_legal_actions, _plays_the_same_for_a_seed]
_LEARNER_CHECKS: list[Callable[[Any], None]] = [
    _trains_and_its_policy_plays,
    _a_seed_gives_the_same_run,
    _a_resumed_run_is_the_unbroken_one,
]
