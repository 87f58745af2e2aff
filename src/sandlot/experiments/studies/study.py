"""What a study is made of, and how a claim is judged."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

from sandlot.core.player import Tensors
from sandlot.core.world import ANY_NUMBER, Bounds, World
from sandlot.evaluation.evaluation import cut_short_remark, judge_seated
from sandlot.evaluation.seating import Seating
from sandlot.evaluation.statistics import Estimate
from sandlot.reports.pages import Block
from sandlot.runs.plan import Plan, layered
from sandlot.runtime.loop import Episodes
from sandlot.training.session import Session

Results: TypeAlias = Mapping[str, Tensors]
"""One seed's results, by arm."""


class Tally(Counter[str]):
    """What a reader of some trials' results must know: their shortfalls, and episodes cut short."""

    def count(self, phase: str, cut_short: int, episodes: int) -> None:
        self.update({f"{phase} cut short": cut_short, phase: episodes})

    def notes(self) -> list[str]:
        notes = [f"{text} ({count} times)" for text, count in self.items() if text.endswith(".")]
        for phase in ("training", "evaluation"):
            remarks = cut_short_remark(self[f"{phase} cut short"], self[phase])
            notes += [f"In {phase}: {it}" for it in remarks]
        return notes


class Trial(NamedTuple):
    """One arm with one seed."""

    seed: int
    quick: bool
    earlier: Tensors
    """What the arm named in `Arm.after` gave for this seed."""
    advance: Callable[[float], None]
    """Call it often, with the share that is done. It raises when the study is stopped."""
    tally: Tally
    """`train` and `judge` add to it."""

    def session(self, *settings: Mapping[str, Any]) -> Session:
        return Session(Plan.resolve(layered(*settings, {"seed": self.seed})).on_one_core())

    def part(self, index: int, count: int) -> "Trial":
        """The trial as one of its `count` equal parts sees it."""
        return self._replace(advance=lambda share: self.advance((index + share) / count))

    def train(self, session: Session) -> Iterator[Episodes]:
        for played in session.play():
            self.advance(session.share_done)
            yield played
        history = session.history()
        self.tally.count("training", history.cut_short, history.episodes)
        if shortfall := history.shortfall(session.plan):
            self.tally[shortfall] += 1

    def judge(self, world: World, seating: Seating, episodes: int) -> dict[str, Estimate]:
        judged = judge_seated(world, seating, self.seed, episodes, lambda _: self.advance(1.0))
        self.tally.count("evaluation", judged.cut_short, episodes)
        return judged.metrics


class Arm(NamedTuple):
    name: str
    run: Callable[[Trial], Tensors]
    cost: float = 1.0
    """Its share of the work, in any unit: for the progress bar."""
    after: str | None = None
    seeds: int | None = None
    """Only the first so many, for an arm that is costly or minor."""


class Verdict(StrEnum):
    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not reproduced"
    INCONCLUSIVE = "inconclusive"
    NONE = "no verdict"


class Claim(NamedTuple):
    """It holds if the mean of `measure`, over seeds, lies between `low` and `high`."""

    text: str
    paper: str
    measure: Callable[[Results], float]
    low: float = -math.inf
    high: float = math.inf
    seeds: int | None = None
    """As for the arms that it reads."""
    bounds: Bounds = ANY_NUMBER
    """What the measure can be."""

    @property
    def test(self) -> str:
        if math.isinf(self.low):
            return f"below {self.high:.4g}"
        if math.isinf(self.high):
            return f"above {self.low:.4g}"
        return f"{self.low:.4g} to {self.high:.4g}"

    def verdict(self, ours: Estimate) -> Verdict:
        """The whole interval must lie inside the claim's range, or the whole of it outside."""
        if self.low < ours.low and ours.high < self.high:
            return Verdict.REPRODUCED
        if ours.high <= self.low or self.high <= ours.low:
            return Verdict.NOT_REPRODUCED
        return Verdict.INCONCLUSIVE


def figure(
    text: str,
    paper: float,
    tolerance: float,
    measure: Callable[[Results], float],
    bounds: Bounds = ANY_NUMBER,
) -> Claim:
    """The claim that ours is within `tolerance` of the paper's figure."""
    return Claim(text, f"{paper:g}", measure, paper - tolerance, paper + tolerance, bounds=bounds)


class Study(NamedTuple):
    title: str
    source: str
    world: str
    seeds: int
    arms: Sequence[Arm]
    claims: Mapping[str, Sequence[Claim]]
    """Under headings."""
    illustrate: Callable[[Sequence[Results]], list[Block]]
    """The rest of the report, from every seed's results."""
    trains_networks: bool = False
