"""The second experiment of the corridor paper: does a meta-strategy follow its teachers' switch?"""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from sandlot.core.world import SHARE
from sandlot.experiments.studies.corridor_strategies import SOURCE
from sandlot.experiments.studies.corridor_teachers import (
    ACTIVE,
    PASSIVE,
    SUITS,
    Course,
    pretrain,
    teach,
)
from sandlot.experiments.studies.illustrations import curves_over_seeds
from sandlot.experiments.studies.study import Arm, Claim, Results, Study, figure
from sandlot.reports import plots
from sandlot.reports.pages import Block, Gallery, Heading, Paragraph, Picture
from sandlot.reports.pictures import Painter, png_address
from sandlot.worlds.corridor import scene
from sandlot.worlds.corridor.grid import CLOCKWISE
from sandlot.worlds.corridor.senses import view_in
from sandlot.worlds.corridor.world import Corridor

# For each course: the last set that suits the passive strategy, and the last that suits the active.
_TABLE_4 = {
    Course(0, 0, ACTIVE): (389.1, 389.4),
    Course(2, 1, ACTIVE): (390.3, 389.3),
    Course(20, 10, ACTIVE): (387.2, 372.7),
    Course(0, 0, PASSIVE): (391.2, 387.5),
    Course(2, 1, PASSIVE): (392.3, 381.0),
    Course(20, 10, PASSIVE): (391.1, 358.7),
}
_TABLE_5 = {
    Course(0, 0, ACTIVE): (128.8, 372.6),
    Course(2, 1, ACTIVE): (92.8, 362.7),
    Course(20, 10, ACTIVE): (237.1, 352.8),
    Course(0, 0, PASSIVE): (249.2, 344.6),
    Course(2, 1, PASSIVE): (295.6, 353.9),
    Course(20, 10, PASSIVE): (355.0, 354.2),
}
_TOLERANCE = 39.0
"""Forward moves: a tenth of the level at which the paper's agents settle."""
_COURSES = list(_TABLE_4)
_FROM_ACTIVE = _COURSES[:3]
_UNKEPT, _KEPT = Course(2, 1, ACTIVE), Course(2, 1, ACTIVE, keeps_strategy=True)
_MOST_FLIPS = 12


def _moves(results: Results, course: Course, suited: int) -> Any:
    return results[course.name]["forward_moves"][-1 if suited == ACTIVE else -2]


def _settled(course: Course, suited: int, results: Results) -> float:
    moves = _moves(results, course, suited)
    return float(moves[-len(moves) * 2 // 5 :].mean())


def _at_once(course: Course, suited: int, results: Results, episodes: int = 10) -> float:
    return float(_moves(results, course, suited)[:episodes].mean())


def _kept_share(suited: int, results: Results) -> float:
    pairs = [(_at_once(it, suited, results), _settled(it, suited, results)) for it in _COURSES]
    at_once, settled = np.mean(pairs, axis=0)
    return float(at_once / settled)


def _lead_of_large_rewards(results: Results) -> float:
    large = [_at_once(it, PASSIVE, results) for it in _COURSES if it.active_reward == 20]
    others = [_at_once(it, PASSIVE, results) for it in _COURSES if it.active_reward != 20]
    return float(np.mean(large) - np.mean(others))


def _mostly_active(course: Course, suited: int, results: Results) -> float:
    shares = results[course.name][f"{SUITS[suited]}_active_shares"]
    return float((shares > 0.5).mean()) if len(shares) else math.nan


def _gain_from_keeping(episodes: int, results: Results) -> float:
    gains = [
        _at_once(_KEPT, suited, results, episodes) - _at_once(_UNKEPT, suited, results, episodes)
        for suited in (PASSIVE, ACTIVE)
    ]
    return float(np.mean(gains))


def _rewards(course: Course) -> str:
    return f"({course.active_reward}, {course.passive_reward})"


def _label(course: Course, suited: int) -> str:
    number = course.sets - (suited == PASSIVE)
    return f"Rewards {_rewards(course)}, set {number} of {course.sets}, {SUITS[suited]} suits"


def _figures(table: dict[Course, tuple[float, float]], measure: Any) -> list[Claim]:
    return [
        figure(_label(course, suited), paper, _TOLERANCE, partial(measure, course, suited))
        for course, papers in table.items()
        for suited, paper in zip((PASSIVE, ACTIVE), papers)
    ]


def _choice_claim(course: Course, suited: int) -> Claim:
    claim = partial(
        Claim, _label(course, suited), measure=partial(_mostly_active, course, suited), bounds=SHARE
    )
    if suited == PASSIVE:
        return claim(paper="under half", high=0.5)
    if course.active_reward:
        return claim(paper="over half", low=0.5)
    return claim(paper="about half", low=0.35, high=0.65)


def _histogram(seeds: Sequence[Results], course: Course) -> Picture:
    edges, counts = np.linspace(0.0, 1.0, 11), {}
    for suited in (PASSIVE, ACTIVE):
        shares = [results[course.name][f"{SUITS[suited]}_active_shares"] for results in seeds]
        counts[f"{SUITS[suited]} suits"] = np.histogram(np.concatenate(shares), edges)[0] / len(
            seeds
        )
    bins = [f"{edge:.0%}" for edge in edges[1:]]
    chart = plots.bars(bins, counts, "choices of the active strategy, up to", "states a seed")
    return Picture(chart, f"Rewards {_rewards(course)}, sets 4 and 5.")


def _flips(seeds: Sequence[Results]) -> list[Picture]:
    """The states that go from mostly passive in set 4 to mostly active in set 5, by most."""
    flips: dict[int, list[tuple[float, float]]] = defaultdict(list)
    for result in (results[course.name] for results in seeds for course in _FROM_ACTIVE):
        before = dict(zip(result["passive_states"].tolist(), result["passive_active_shares"]))
        for state, after in zip(result["active_states"].tolist(), result["active_active_shares"]):
            if before.get(state, 1.0) < 0.5 < after:
                flips[state].append((before[state], after))
    pictures = []
    for state in sorted(flips, key=lambda it: -np.diff(flips[it]).sum())[:_MOST_FLIPS]:
        drawing = scene.situation(view_in(state, Corridor().field_of_view), CLOCKWISE)
        before_share, after_share = np.mean(flips[state], axis=0)
        caption = (
            f"Active {before_share:.0%}, then {after_share:.0%}, "
            f"in {len(flips[state])} of {len(seeds) * len(_FROM_ACTIVE)} trials"
        )
        pictures.append(Picture(png_address(Painter(drawing, 200).paint()), caption))
    return pictures


def _illustrate(seeds: Sequence[Results]) -> list[Block]:
    def chart(courses: dict[str, Course], caption: str) -> Picture:
        series = {
            label: [results[course.name]["forward_moves"].ravel() for results in seeds]
            for label, course in courses.items()
        }
        return curves_over_seeds(series, "the learner's forward moves", caption)

    charts = [
        chart({_rewards(it): it for it in _COURSES if it.first == first}, f"{suit} suits set 1.")
        for first, suit in enumerate(("Active", "Passive"))
    ]
    charts.append(chart({"chosen each tick": _UNKEPT, "kept": _KEPT}, "Rewards (2, 1)."))
    flips = _flips(seeds)
    return [
        Heading("The sets, one after another"),
        Gallery(charts),
        Heading("How often each situation gets the active strategy"),
        Gallery([_histogram(seeds, course) for course in _FROM_ACTIVE]),
        Heading("Situations in which the choice flips from set 4 to set 5"),
        Paragraph("The learner faces up. Orange agents are oncoming." if flips else "None did."),
        Gallery(flips, small=True),
    ]


STUDY = Study(
    title="The corridor: one meta-strategy learner among teachers who switch",
    source=SOURCE,
    world="corridor",
    seeds=5,
    arms=[
        Arm("pre-training", pretrain, cost=9.0),
        *(Arm(it.name, partial(teach, it), it.sets, "pre-training") for it in [*_COURSES, _KEPT]),
    ],
    claims={
        "Table 4: forward moves in a set's last 10,000 episodes": _figures(_TABLE_4, _settled),
        "Table 5: forward moves in the 10 episodes after a switch": _figures(_TABLE_5, _at_once),
        "After a switch, over all six courses": [
            Claim(
                "To passive: share of moves kept", "0.58", partial(_kept_share, PASSIVE), high=0.9
            ),
            Claim("To active: share of moves kept", "0.94", partial(_kept_share, ACTIVE), low=0.9),
            Claim("To passive: lead of rewards (20, 10)", "104.4", _lead_of_large_rewards, low=0.0),
        ],
        "Share of frequent encounters that mostly get the active strategy": [
            _choice_claim(course, suited) for suited in (PASSIVE, ACTIVE) for course in _FROM_ACTIVE
        ],
        "The paper's open idea: gain in forward moves from keeping a strategy": [
            Claim(f"First {count:,} episodes", "untested", partial(_gain_from_keeping, count), 0.0)
            for count in (10, 1000)
        ],
    },
    illustrate=_illustrate,
)
