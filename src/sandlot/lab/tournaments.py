"""Round robins: between rivals where a world has them, and else between partners."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, combinations_with_replacement
from pathlib import Path
from typing import Any

import numpy as np

from sandlot.core.errors import SandlotError, checked_count
from sandlot.core.records import Doubles
from sandlot.core.world import Metric
from sandlot.lab.evaluation import MOST_EPISODES, Match, arrange_match, estimates, play_seated
from sandlot.lab.own_code import Nameable, named
from sandlot.lab.pacing import Progress, Watcher, unwatched
from sandlot.lab.seating import Seating
from sandlot.lab.statistics import Estimate

MOST_PLAYERS = 64
_RESAMPLES = 300
_ELO_SCALE = 400.0 / math.log(10.0)


@dataclass(frozen=True)
class Tournament:
    cross_play: bool
    metric: str
    episodes: int
    """For each pair, each way round."""
    table: dict[str, dict[str, Estimate]]
    """The metric of the first player against the second; in cross-play, of the two together."""
    ratings: dict[str, Estimate]
    """Best first. Elo points; in cross-play, the mean over all partners, itself included."""

    def as_json(self) -> dict[str, Any]:
        table = {
            one: {other: it.as_json() for other, it in row.items()}
            for one, row in self.table.items()
        }
        ratings = {name: it.as_json() for name, it in self.ratings.items()}
        return {**vars(self), "table": table, "ratings": ratings}


def tournament(
    world: Nameable,
    players: Sequence[Nameable],
    *,
    episodes: int | None = None,
    watcher: Watcher = unwatched,
    **options: Any,
) -> Tournament:
    """Every pair plays the same starts, both ways round. `options` are as for `evaluate`.

    The world's settings are those of the first player that is a run.
    """
    names = [named(player) for player in players]
    if not 2 <= len(set(names)) == len(names) <= MOST_PLAYERS:
        raise SandlotError(f"A tournament takes 2 to {MOST_PLAYERS} players, each once.")
    host = next((name for name in names if Path(name).is_dir()), names[0])
    match = arrange_match(world, host, **options)
    usual = match.world.default_episodes // 2 if episodes is None else episodes
    episodes, metric = checked_count("episodes", usual, 2, MOST_EPISODES), match.world.metrics[0]
    first, second, cross_play = _halves(match)
    pairs = list(
        (combinations_with_replacement if cross_play else combinations)(range(len(names)), 2)
    )
    for name in names:  # refuse one that does not fit before any play
        match._replace(player=name).seating()
    scores = np.full((len(names), len(names), episodes, 2), np.nan)
    for done, (one, other) in enumerate(pairs):
        for way, (own, rest) in enumerate([(first, second), (second, first)]):
            seating = _seated(
                match, dict.fromkeys(own, names[one]) | dict.fromkeys(rest, names[other])
            )
            advance = partial(_advance, watcher, 2 * done + way, 2 * len(pairs))
            results = play_seated(
                match.world, seating, match.terms.seed, episodes, advance
            ).metrics[:, :, 0]
            for row, column, group in ((one, other, own), (other, one, rest)):
                scores[row, column, :, way] = results[:, own + rest if cross_play else group].mean(
                    axis=1
                )
    table = {
        name: {
            names[other]: estimates([metric], row.mean(axis=1, keepdims=True))[metric.name]
            for other, row in enumerate(scores[one])
            if not np.isnan(row).any()
        }
        for one, name in enumerate(names)
    }
    ratings = _over_partners(metric, scores) if cross_play else _elo(scores)
    sign = -1.0 if match.terms.role in metric.lowered_by else 1.0
    ranked = sorted(zip(names, ratings), key=lambda it: -sign * it[1].mean)
    return Tournament(cross_play, metric.name, episodes, table, dict(ranked))


def _advance(watcher: Watcher, done: int, steps: int, share: float) -> None:
    watcher(Progress("Playing", (done + share) / steps))


def _seated(match: Match, names: dict[int, str]) -> Seating:
    """The first of these seats, and its like on that side, are the match's player's."""
    first, sides = min(names), [place.side for place in match.world.places()]
    filled = {
        n: name for n, name in names.items() if (name, sides[n]) != (names[first], sides[first])
    }
    return Match(match.world, match.terms.changed({"seats": filled}), names[first]).seating()


def _halves(match: Match) -> tuple[list[int], list[int], bool]:
    """The seats of the two players of a pair, and whether they are partners."""
    places = match.world.places()
    own = [seat for seat, place in enumerate(places) if place.role.name == match.terms.role]
    first = [seat for seat in own if places[seat].side == places[own[0]].side]
    if len(own) < 2:
        raise SandlotError(
            f"A tournament needs two seats of a role, and there is one {match.terms.role}."
        )
    if first == own:
        return own[0::2], own[1::2], True
    return first, [seat for seat in own if seat not in first], not match.world.sides_compete


def _over_partners(metric: Metric, scores: Doubles) -> list[Estimate]:
    return [estimates([metric], row.mean(axis=(0, 2))[:, None])[metric.name] for row in scores]


def _elo(scores: Doubles) -> list[Estimate]:
    """Bradley and Terry's model of who wins an episode. The intervals resample the starts."""
    lead = np.nan_to_num(scores - scores.transpose(1, 0, 2, 3))
    points = (np.sign(lead) + 1.0).sum(axis=3) / 2.0
    rng, episodes = np.random.default_rng(0), points.shape[2]
    draws = (
        rng.multinomial(episodes, np.full(episodes, 1.0 / episodes)) for _ in range(_RESAMPLES)
    )
    low, high = np.percentile(
        [_strengths(points @ counts) for counts in draws], [2.5, 97.5], axis=0
    )
    return [Estimate(*map(float, it)) for it in zip(_strengths(points.sum(axis=2)), low, high)]


def _strengths(wins: Doubles) -> Doubles:
    """By Newton's method. Each pair gets one draw more, or the unbeaten would be infinite."""
    wins = (wins + 0.5) * (1.0 - np.eye(len(wins)))
    games, strength = wins + wins.T, np.zeros(len(wins))
    for _ in range(30):
        chance = 1.0 / (1.0 + np.exp(strength[None, :] - strength[:, None]))
        spread = games * chance * chance.T
        slope = (wins - games * chance).sum(axis=1)
        strength += np.linalg.solve(np.diag(spread.sum(axis=1)) - spread + 1.0, slope).clip(
            -1.0, 1.0
        )
    return np.asarray(_ELO_SCALE * (strength - strength.mean()))
