"""What several studies draw in the same way."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from sandlot.core.player import Player, Team, Tensors
from sandlot.core.world import ANY_NUMBER, Bounds
from sandlot.evaluation.seating import Seating, fixed_player, seat_players
from sandlot.evaluation.statistics import band_over_seeds
from sandlot.reports import plots
from sandlot.reports.footage import Footage
from sandlot.reports.pages import Picture
from sandlot.reports.watching import REPORT_TICKS, film_episode
from sandlot.runs.plan import Plan
from sandlot.runtime.game import Game, Purpose

_POINTS = 150
_POLICY = "policy/"


def curves_over_seeds(
    series: Mapping[str, Sequence[ArrayLike]],
    y_label: str,
    caption: str,
    bounds: Bounds = ANY_NUMBER,
) -> Picture:
    """`series` has, for each label and seed, one value an episode."""
    bands = {}
    for label, seeds in series.items():
        values = np.array(seeds, float)
        stretches = np.array_split(np.arange(values.shape[1]), min(_POINTS, values.shape[1]))
        means = np.transpose([values[:, stretch].mean(axis=1) for stretch in stretches])
        episodes = [stretch.mean() + 1 for stretch in stretches]
        bands[label] = plots.Band(episodes, *band_over_seeds(means, bounds))
    return Picture(plots.curves(bands, "episodes", y_label), caption)


def kept_policy(policy: Tensors) -> Tensors:
    """`policy`, named so that it can lie among a trial's results."""
    return {_POLICY + name: array for name, array in policy.items()}


def seated(plan: Plan, result: Tensors) -> Seating:
    """The policy that a trial kept, frozen, among the plan's other players."""
    policy = {name.removeprefix(_POLICY): array for name, array in result.items()}

    def recruit(name: str | None, seats: list[int]) -> tuple[Player, list[int]]:
        if name is not None:
            return fixed_player(plan.world, name, seats)
        team = Team.of(plan.world, seats[0], len(seats))
        return plan.learner.frozen(team, policy), list(range(len(seats)))

    return seat_players(plan.world, plan.setup, recruit)


def replay(plan: Plan, result: Tensors, title: str) -> Footage:
    seating = seated(plan, result)
    game = Game(plan.world, seating.players, seating.lineups, tick_by_tick=True)
    game.start(plan.setup.seed, Purpose.EVALUATION)
    return film_episode(game, title, [name or title for name in seating.names], REPORT_TICKS)
