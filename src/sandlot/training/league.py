"""The opponents of a run: how often each is drawn, and where copies of the learner go."""

import re
from collections.abc import Sequence

import numpy as np

from sandlot.errors import SandlotError
from sandlot.jit.records import Doubles
from sandlot.runs.plan import Plan
from sandlot.runs.sources import LEAGUE, SELF, brief
from sandlot.runs.standings import Standing
from sandlot.runtime.loop import Episodes

_LATEST_COPIES = 4
_RECENT_EPISODES = 200
_EVEN_SHARE = 0.2
"""Of a league's episodes. It keeps the results against easy opponents up to date."""
_FOCUS, _MOST_DEVIATIONS = 5.0, 0.8
"""A member's weight is exp(-focus * z), where z is the learner's lead over its mean result."""


class League:
    """With `--vs league`, prioritised fictitious self-play (Vinyals and others, 2019).

    Otherwise each named opponent is drawn as often, and `self` stands for the latest copies.
    """

    def __init__(self, plan: Plan, saved: Sequence[Standing] = ()) -> None:
        world, setup = plan.world, plan.setup
        self.is_league = LEAGUE in setup.vs
        self.slots, self.names = _slots(plan), opponents_of(plan)
        """The names of the copies, and of everyone, in the order of the lineups."""
        self.changes = self.is_league or bool(self.slots)
        self._is_contest = world.sides_compete
        self._sign = -1.0 if setup.role in world.metrics[0].lowered_by else 1.0
        if saved and len(saved) != len(self.names):
            raise SandlotError("The run's opponents no longer match its checkpoint.")
        self.standings = list(saved) or [
            Standing(it, 0, 1.0 / len(self.slots))
            if it in self.slots
            else Standing(brief(it, world))
            for it in self.names
        ]
        if self.is_league and not saved:
            for slot in self.slots[1:]:
                self.standings[self.names.index(slot)] = Standing(slot, odds=0.0)
            self.weigh()

    @property
    def odds(self) -> Doubles:
        return np.array([it.odds for it in self.standings] or [1.0])

    def filled_slots(self) -> list[str]:
        return [name for name, it in zip(self.names, self.standings) if it.born is not None]

    def count(self, played: Episodes, seats: Sequence[int]) -> None:
        """The sums are the same to the bit however the episodes are handed in."""
        if not self.is_league:
            return
        results = sum(played.metrics[:, seat, 0] for seat in seats) / len(seats)
        sums, ones = np.array([it[3:] for it in self.standings], float), np.ones(len(played.ticks))
        np.add.at(sums, played.lineups, np.column_stack([ones, results, ones, results, results**2]))
        for number, (episodes, *rest) in enumerate(sums.tolist()):
            self.standings[number] = Standing(*self.standings[number][:3], int(episodes), *rest)

    def admit(self, born: int) -> str:
        """Make room for a new copy, and return its slot."""
        births = {
            name: it.born for name, it in zip(self.names, self.standings) if name in self.slots
        }
        empty = [slot for slot in self.slots if births[slot] is None]
        by_age = sorted(self.slots[1:] + self.slots[:1], key=lambda slot: births[slot] or 0)
        slot = empty[0] if empty else by_age[0]
        if self.is_league and not empty and len(by_age) > 1:
            # The one that leaves the smallest gap, so that the copies span the whole run.
            times = np.array([*(births[it] for it in by_age), born])
            slot = by_age[1 + int(np.argmin(times[2:] - times[:-2]))]
        for number in (n for n, name in enumerate(self.names) if name == slot):
            self.standings[number] = Standing(slot, born, 1.0 / len(self.slots))
        return slot

    def weigh(self) -> None:
        """Draw an opponent the more often, the worse the learner has lately done against it."""
        if not self.is_league:
            return
        members = [n for n, it in enumerate(self.standings) if it.odds > 0.0]
        counts, totals, squares = np.array([self.standings[n][5:] for n in members]).T
        weights, met = np.ones(len(members)), counts > 0
        if self._is_contest and met.any():
            means = totals[met] / counts[met]
            variance = squares.sum() / counts.sum() - (totals.sum() / counts.sum()) ** 2
            deviations = self._sign * (means - means.mean()) / np.sqrt(max(variance, 1e-12))
            weights[met] = np.exp(-_FOCUS * deviations.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS))
        shares = _EVEN_SHARE / len(members) + (1.0 - _EVEN_SHARE) * weights / weights.sum()
        for number, share in zip(members, shares.tolist()):
            it = self.standings[number]
            fade = _RECENT_EPISODES / max(it.recent_episodes, _RECENT_EPISODES)
            recent = (fade * each for each in it[5:])
            self.standings[number] = Standing(it.name, it.born, share, *it[3:5], *recent)


def is_copy(name: str | None) -> bool:
    return bool(re.fullmatch(rf"({SELF}|{LEAGUE}) \d+", name or ""))


def opponents_of(plan: Plan) -> tuple[str, ...]:
    """`plan.setup.vs`, with a name for each place that a copy of the learner can take."""
    setup, slots = plan.setup, _slots(plan)
    if LEAGUE in setup.vs and not slots:
        return setup.first_members(plan.world)
    return tuple(it for name in setup.vs for it in (slots if name in (SELF, LEAGUE) else [name]))


def _slots(plan: Plan) -> list[str]:
    setup = plan.setup
    if setup.vs.count(LEAGUE) + (SELF in setup.vs) > 1:
        raise SandlotError(
            f"A league has the learner's copies. Give --vs {LEAGUE} once, and no --vs {SELF}."
        )
    if SELF in setup.vs:
        if not setup.faces_own_role(plan.world):
            raise SandlotError(f"--vs {SELF} needs opponents that have the learner's role.")
        return [f"{SELF} {number}" for number in range(_LATEST_COPIES)]
    has_copies = LEAGUE in setup.vs and setup.faces_own_role(plan.world)
    return [f"{LEAGUE} {number}" for number in range(setup.league_copies * has_copies)]
