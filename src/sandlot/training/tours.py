"""A run's variants, as the venues among which each wave of episodes is shared out."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from sandlot.core.world import World
from sandlot.errors import SandlotError
from sandlot.jit.records import Doubles
from sandlot.runs.plan import Plan, setup_from
from sandlot.runs.sources import LEAGUE, SELF
from sandlot.runs.variants import Variant
from sandlot.runtime.loop import Episodes
from sandlot.training.venues import Venue

_LEAST_SEATS = 64
"""In all of a venue's games. With fewer, the calls from Python would take longer than the games."""
_KEPT_VENUES = 32


class Tour:
    """Making one checks every variant."""

    def __init__(self, plan: Plan, venue_for: Callable[[Plan], Venue]) -> None:
        self._plan, self._venue_for = plan, venue_for
        self._venues: dict[tuple[int, int], Venue] = {}
        self._plans: list[list[Plan]] = []
        self.has_plain_players = False
        for number, variant in enumerate(plan.setup.variants, 1):
            try:
                self._plans.append(_plans_of(plan, variant))
                self.has_plain_players |= (
                    min(venue_for(it).most_games() for it in self._plans[-1]) == 1
                )
            except SandlotError as error:
                raise SandlotError(f"Variant {number} is at fault. {error}") from None

    def stops(
        self, world: World, episodes: range, odds: Doubles, key: int
    ) -> Iterator[tuple[Venue, range, Doubles]]:
        """Each variant gets as many episodes; or, if there are few, some that `key` draws do."""
        if world is not self._plan.world:  # the curriculum has moved on
            self.close()
            self._plan = replace(self._plan, world=world)
            self._plans = [_plans_of(self._plan, it) for it in self._plan.setup.variants]
        rng, least = (
            np.random.default_rng(key % 2**63),
            math.ceil(_LEAST_SEATS / len(world.places())),
        )
        drawn = rng.permutation(len(self._plans))[: max(1, len(episodes) // least)].tolist()
        bounds = np.linspace(0, len(episodes), len(drawn) + 1).astype(int).tolist()
        for number, (first, last) in zip(drawn, pairwise(bounds)):
            venue = self._venue(number, int(rng.integers(len(self._plans[number]))))
            lineups = len(venue.seating.lineups)
            is_usual = self._plans[number][0].setup.vs == self._plan.setup.vs
            yield venue, episodes[first:last], odds if is_usual else np.full(lineups, 1 / lineups)

    def close(self) -> None:
        while self._venues:
            self._venues.popitem()[1].close()

    def _venue(self, variant: int, choice: int) -> Venue:
        if (variant, choice) not in self._venues:
            if len(self._venues) == _KEPT_VENUES:
                self._venues.pop(next(iter(self._venues))).close()
            self._venues[variant, choice] = self._venue_for(self._plans[variant][choice])
        return self._venues[variant, choice]


def for_every_seat(played: Episodes, own: list[int], seats: int) -> Episodes:
    """As if a world of so many `seats` had given each the result of the `own` ones."""
    return played._replace(
        rewards=played.rewards[:, own].mean(axis=1, keepdims=True).repeat(seats, 1),
        metrics=played.metrics[:, own].mean(axis=1, keepdims=True).repeat(seats, 1),
        truncations=played.truncations[:, own].any(axis=1, keepdims=True).repeat(seats, 1),
    )


def _plans_of(plan: Plan, variant: Variant) -> list[Plan]:
    changes = variant.model_dump(exclude={"world"}, exclude_none=True)
    if {SELF, LEAGUE} & set(variant.others()):
        raise SandlotError(f"Only the run's own vs can have {SELF} or {LEAGUE}.")
    if LEAGUE in plan.setup.vs and changes.keys() & {"vs", "role"}:
        raise SandlotError("A league chooses the opponents, so it cannot have its own vs or role.")
    tree = {**dict(plan.setup), "variants": (), **changes}
    return [Plan(it, plan.learner, setup_from(tree, it)) for it in variant.worlds(plan.world)]
