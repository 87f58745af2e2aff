"""One long battle in the real Robocode, or a series as the RoboRumble scores it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from sandlot.core.world import Metric
from sandlot.deploy.robocode.entrants import Entrant, line_up
from sandlot.deploy.robocode.fights import Fight, fight
from sandlot.deploy.robocode.installation import find_java, find_robocode
from sandlot.errors import SandlotError, checked_count
from sandlot.evaluation.evaluation import Evaluation, estimates
from sandlot.files.own_code import as_path
from sandlot.files.whole import PathLike
from sandlot.jit.records import Doubles
from sandlot.runtime.pacing import Progress, Watcher
from sandlot.worlds.tanks.world import Tanks

MOST_ROUNDS, MOST_BATTLES = 100_000, 1000
_USUAL_ROUNDS, _RUMBLE_ROUNDS, _USUAL_BATTLES = 100, 35, 10
_RUMBLE_METRICS = (
    Metric("rumble_share", "Its share of a battle's score", is_share=True),
    Metric("survival", "Rounds in which only it survived", is_share=True),
    Metric("hit_rate", "Its bullets that hit the opponent", is_share=True),
    Metric("opponent_hit_rate", "The opponent's bullets that hit it", is_share=True),
    Metric("skipped_per_1000", "Turns that it skipped, in 1,000", is_amount=True),
)


@dataclass(frozen=True)
class Battle(Evaluation):
    """The metrics are the first robot's, as the world `tanks` defines them."""

    engine: str
    skipped_turns: int
    """Turns that Robocode took from any robot for being slow, as on a busy machine."""
    team_sizes: tuple[int, int]

    def sides(self) -> str:
        """To put in a sentence. A duel needs no mention."""
        return "" if self.team_sizes == (1, 1) else ", {} against {}".format(*self.team_sizes)

    def as_json(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("engine", "skipped_turns", "team_sizes")}
        return {**super().as_json(), **own}


@dataclass(frozen=True)
class Ladder(Battle):
    """An episode is a battle, and the metrics are the RoboRumble's: means over the opponents."""

    rounds: int
    """In each battle."""
    opponents: dict[str, Battle]
    shares: list[list[float]]
    """[battle, opponent]: each one's `rumble_share`."""

    def as_json(self) -> dict[str, Any]:
        opponents = {name: it.as_json() for name, it in self.opponents.items()}
        own = {"rounds": self.rounds, "opponents": opponents, "shares": self.shares}
        return {**super().as_json(), **own}


def fight_battles(
    robot: PathLike,
    opponents: Sequence[PathLike],
    *,
    rounds: int | None,
    battles: int | None,
    team_size: int | None,
    robocode: PathLike | None,
    watcher: Watcher,
) -> Battle:
    pairs = _pairs(robot, opponents, team_size)
    is_ladder = battles is not None or len(pairs) > 1
    usual_rounds, usual_battles = (
        (_RUMBLE_ROUNDS, _USUAL_BATTLES) if is_ladder else (_USUAL_ROUNDS, 1)
    )
    rounds = checked_count("rounds", usual_rounds if rounds is None else rounds, 1, MOST_ROUNDS)
    battles = checked_count(
        "battles", usual_battles if battles is None else battles, 1, MOST_BATTLES
    )
    installation, java = find_robocode(robocode), find_java()
    played, total = count(1), rounds * battles * len(pairs)

    def on_round() -> None:
        watcher(Progress("Battling", (done := next(played)) / total, f"{done:,} rounds"))

    # Each opponent is met once before any is met again, so that a broken one is found early.
    fights = [
        [fight(java, installation, rounds, it, on_round) for it in pairs] for _ in range(battles)
    ]
    return _ladder(fights, pairs) if is_ladder else _single(fights[0][0], pairs[0])


def _pairs(robot: PathLike, opponents: Sequence[Any], team_size: int | None) -> list[list[Entrant]]:
    own, *others = (it if isinstance(it, str) else as_path(it) for it in (robot, *opponents))
    if not others or len(set(others)) < len(others):
        raise SandlotError("Name one opponent or more, and each of them once.")
    pairs = [line_up([own, other], team_size) for other in others]
    if len({_sizes(it) for it in pairs}) > 1:
        sizes = ", ".join(f"{it.given} has {it.size}" for _, it in pairs)
        raise SandlotError(f"The opponents of a ladder need teams of one size: {sizes}.")
    return pairs


def _single(it: Fight, sides: Sequence[Entrant]) -> Battle:
    samples = np.column_stack([it.wins, _first_share(it.scores), it.turns, it.scores[0]])
    return Battle(len(it.turns), *_summary([it], Tanks.metrics, samples), _sizes(sides))


def _ladder(fights: Sequence[Sequence[Fight]], pairs: Sequence[Sequence[Entrant]]) -> Ladder:
    """`fights` is [battle, opponent]."""
    samples = np.array([list(map(_rumble_metrics, row)) for row in fights])
    sizes, every = _sizes(pairs[0]), [it for row in fights for it in row]
    opponents = {
        sides[1].given: Battle(len(own), *_summary(own, _RUMBLE_METRICS, samples[:, n]), sizes)
        for n, (sides, own) in enumerate(zip(pairs, zip(*fights)))
    }
    overall = _summary(every, _RUMBLE_METRICS, samples.mean(axis=1))
    rounds, shares = len(every[0].turns), samples[..., 0].tolist()
    return Ladder(len(every), *overall, sizes, rounds, opponents, shares)


def _rumble_metrics(it: Fight) -> list[float]:
    hit_rates = it.hits.sum(axis=1) / np.maximum(it.shots.sum(axis=1), 1.0)
    skipped = 1000.0 * it.skipped[0].sum() / it.turns.sum()
    return [float(_first_share(it.totals)), float(it.wins.mean()), *hit_rates, skipped]


def _summary(
    fights: Sequence[Fight], metrics: Sequence[Metric], samples: Doubles
) -> tuple[int, dict[str, Any], str, int]:
    turns, skipped = np.sum([(it.turns.sum(), it.skipped.sum()) for it in fights], axis=0)
    return int(turns), estimates(metrics, samples), fights[0].engine, int(skipped)


def _first_share(scores: Doubles) -> Doubles:
    """`scores` is by side. If neither has any, they share alike."""
    both = scores.sum(axis=0)
    return np.asarray(np.divide(scores[0], both, out=np.full(both.shape, 0.5), where=both > 0.0))


def _sizes(sides: Sequence[Entrant]) -> tuple[int, int]:
    return sides[0].size, sides[1].size
