"""Round robins: between rivals where a world has them, and else between partners."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, combinations_with_replacement
from typing import Any

import numpy as np

from sandlot.core.world import Metric
from sandlot.errors import SandlotError, checked_count
from sandlot.evaluation.evaluation import (
    MOST_EPISODES,
    Match,
    arrange_match,
    cut_short_remark,
    play_seated,
)
from sandlot.evaluation.seating import Seating
from sandlot.evaluation.statistics import Estimate, elo_ratings, estimate_mean
from sandlot.files.own_code import Nameable, named, table_of
from sandlot.jit.records import Doubles
from sandlot.runs import idle
from sandlot.runs.catalogue import world_class
from sandlot.runs.sources import Source, source_of
from sandlot.runtime.game import count_cut_short
from sandlot.runtime.pacing import Progress, Watcher, unwatched

MOST_PLAYERS = 64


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
    cut_short: int
    """Episodes that the time limit stopped."""
    notes: list[str]
    """What a reader of the results must know."""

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
    usual_world = world_class(table_of(world)["name"]).parse({})
    host = next((it for it in names if source_of(it, usual_world) == Source.RUN), names[0])
    match = arrange_match(world, host, as_trained=False, **options)
    if match.setup.seats:
        raise SandlotError("seats would have no effect: a tournament fills them itself.")
    usual = match.world.usual().episodes // 2 if episodes is None else episodes
    episodes, metric = checked_count("episodes", usual, 2, MOST_EPISODES), match.world.metrics[0]
    first, second, cross_play = _halves(match)
    pairs = list(
        (combinations_with_replacement if cross_play else combinations)(range(len(names)), 2)
    )
    chose_vs = match.setup.vs not in ((), (match.world.default_opponent,))
    if chose_vs and len(first + second) == len(match.world.places()):
        raise SandlotError("vs would have no effect: the tournament's players fill every seat.")
    entries = [match._replace(player=name) for name in names]
    everyone = [player for entry in entries for player in entry.seating().players]
    idle.refuse(idle.idle_in_play(match.world, match.inherited or {}, everyone))
    cut_short = 0
    scores = np.full((len(names), len(names), episodes, 2), np.nan)
    for done, (one, other) in enumerate(pairs):
        for way, (own, rest) in enumerate([(first, second), (second, first)]):
            seating = _seated(
                match, dict.fromkeys(own, names[one]) | dict.fromkeys(rest, names[other])
            )
            advance = partial(_advance, watcher, 2 * done + way, 2 * len(pairs))
            played = play_seated(match.world, seating, match.setup.seed, episodes, advance)
            results = played.metrics[:, :, 0]
            cut_short += count_cut_short(played, match.world, own + rest)
            for row, column, group in ((one, other, own), (other, one, rest)):
                scores[row, column, :, way] = results[:, own + rest if cross_play else group].mean(
                    axis=1
                )
    labels = [_label(player, match) for player in players]
    table = {
        name: {
            labels[other]: estimate_mean(row.mean(axis=1), metric.bounds)
            for other, row in enumerate(scores[one])
            if not np.isnan(row).any()
        }
        for one, name in enumerate(labels)
    }
    sign = -1.0 if match.setup.role in metric.lowered_by else 1.0
    ratings = _over_partners(metric, scores) if cross_play else _elo(scores, sign)
    ranked = sorted(zip(labels, ratings), key=lambda it: -(sign if cross_play else 1) * it[1].mean)
    notes = list(dict.fromkeys(note for entry in entries for note in entry.caveats()))
    notes += cut_short_remark(cut_short, 2 * len(pairs) * episodes)
    return Tournament(cross_play, metric.name, episodes, table, dict(ranked), cut_short, notes)


def _label(player: Nameable, match: Match) -> str:
    """As it was given, unless that is a script's name too."""
    if not isinstance(player, os.PathLike):
        return named(player)
    path = os.fsdecode(player)
    return named(player) if source_of(path, match.world) == Source.SCRIPT else path


def _advance(watcher: Watcher, done: int, steps: int, share: float) -> None:
    watcher(Progress("Playing", (done + share) / steps))


def _seated(match: Match, names: dict[int, str]) -> Seating:
    """The first of these seats, and its like on that side, are the match's player's."""
    first, sides = min(names), [place.side for place in match.world.places()]
    filled = {
        n: name for n, name in names.items() if (name, sides[n]) != (names[first], sides[first])
    }
    return Match(match.world, match.setup.changed({"seats": filled}), names[first]).seating()


def _halves(match: Match) -> tuple[list[int], list[int], bool]:
    """The seats of the two players of a pair, and whether they are partners."""
    places = match.world.places()
    own = [seat for seat, place in enumerate(places) if place.role.name == match.setup.role]
    first = [seat for seat in own if places[seat].side == places[own[0]].side]
    if len(own) < 2:
        raise SandlotError(
            f"A tournament needs two seats of a role, and there is one {match.setup.role}."
        )
    if first == own:
        return own[0::2], own[1::2], True
    return first, [seat for seat in own if seat not in first], not match.world.sides_compete


def _over_partners(metric: Metric, scores: Doubles) -> list[Estimate]:
    return [estimate_mean(row.mean(axis=(0, 2)), metric.bounds) for row in scores]


def _elo(scores: Doubles, sign: float) -> list[Estimate]:
    """From who did better in each episode."""
    lead = sign * np.nan_to_num(scores - scores.transpose(1, 0, 2, 3))
    return elo_ratings((np.sign(lead) + 1.0).sum(axis=(2, 3)) / 2.0, scores.shape[2])
