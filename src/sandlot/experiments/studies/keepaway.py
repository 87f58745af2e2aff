"""Keepaway: do learned keepers beat the fixed ones, and can takers learn?"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from sandlot.core.player import Tensors
from sandlot.core.world import AMOUNT
from sandlot.evaluation.evaluation import Match
from sandlot.evaluation.statistics import band_over_seeds
from sandlot.experiments.studies.illustrations import kept_policy, replay, seated
from sandlot.experiments.studies.study import Arm, Claim, Results, Study, Trial, figure
from sandlot.reports import plots
from sandlot.reports.pages import Block, Gallery, Heading, Picture
from sandlot.runs.plan import Plan, layered
from sandlot.runs.sources import scripted_names

_TICKS, _EPISODES, _QUICK_DIVISOR = 5_000_000, 1000, 200
_POINTS = 40
_BENCHMARK_LEARNER = {
    "alpha": 0.125,
    "epsilon": 0.01,
    "gamma": 1.0,
    "trace_decay": 0.0,
    "shared": False,
    "joint_tilings": 0,
    "state_share": 0.0,
}
_ARMS: dict[str, dict[str, Any]] = {
    "3v1": {"world.takers": 1},
    "3v2": {},
    "4v3": {"world": {"keepers": 4, "takers": 3, "size": 25}},
    "3v2-quantised": {"world.sight": "quantised"},
    # As long as the learning log that comes with the benchmark's players: 41.5 hours.
    "benchmark": {"world.sight": "quantised", "learner": _BENCHMARK_LEARNER, "ticks": 1_494_000},
    "takers": {"world.takers": 3, "role": "taker"},
}


def _settings(arm: str) -> dict[str, Any]:
    return layered({"world.name": "keepaway", "ticks": _TICKS}, _ARMS[arm])


def _run(arm: str, trial: Trial) -> Tensors:
    settings, divisor = _settings(arm), _QUICK_DIVISOR if trial.quick else 1
    session = trial.session(settings, {"ticks": settings["ticks"] // divisor})
    ticks = np.concatenate([played.ticks for played in trial.train(session)])
    plan, policy = session.plan, kept_policy(session.policies()["player"].tensors)

    marks = np.linspace(0.0, plan.setup.ticks or 0, _POINTS + 1)
    episodes_by = np.interp(marks, np.append(0, ticks.cumsum()), np.arange(len(ticks) + 1))
    result = {"ticks": marks[1:], "curve": np.diff(marks) / np.diff(episodes_by) / 10.0}
    seatings = {"learned": seated(plan, policy)} | {
        name: Match(plan.world, plan.setup, name).seating()
        for name in scripted_names(plan.world.roles()[str(plan.setup.role)])
    }
    for name, seating in seatings.items():
        metrics = trial.judge(plan.world, seating, _EPISODES // divisor)
        result[name] = np.array([metrics["hold_seconds"].mean])
    return result | (policy if (arm, trial.seed) == ("3v2", 0) else {})


def _ratio(arm: str, fixed: str, results: Results) -> float:
    return float(results[arm]["learned"][0] / results[arm][fixed][0])


def _plateau(results: Results) -> float:
    return float(results["benchmark"]["curve"][-_POINTS // 2 :].mean())


def _illustrate(seeds: Sequence[Results]) -> list[Block]:
    charts = []
    for arm in _ARMS:
        ticks, bands = seeds[0][arm]["ticks"], {}
        fixed = ("random", "hand-coded", "slides" if arm == "takers" else "hold")
        for name, label in (("curve", "learning"), *zip(fixed, fixed)):
            values = [np.broadcast_to(results[arm][name], ticks.shape) for results in seeds]
            bands[label] = plots.Band(ticks, *band_over_seeds(values, AMOUNT))
        charts.append(Picture(plots.curves(bands, "ticks of training", "hold_seconds"), arm))
    return [
        Heading("Learning, exploration included, beside the fixed players"),
        Gallery(charts),
        Heading("The 3v2 keepers of the first seed"),
        replay(Plan.resolve(_settings("3v2")), seeds[0]["3v2"], "sarsa"),
    ]


STUDY = Study(
    title="Keepaway: learned players against fixed ones",
    source=(
        "Shaw and Mondal, Implementing Reinforcement Learning in Robocup Soccer (slides), after "
        "Stone, Sutton and Kuhlmann, Adaptive Behavior 13(3), 2005. The slides give no figures, "
        "so the claims are their aims: that learned players do better than fixed ones."
    ),
    world="keepaway",
    seeds=5,
    arms=[Arm(arm, partial(_run, arm), _settings(arm)["ticks"]) for arm in _ARMS],
    claims={
        "Hold time of learned keepers, as a multiple of fixed ones'": [
            Claim(
                f"{arm}, against {fixed}",
                "longer",
                partial(_ratio, arm, fixed),
                low=1.0,
                bounds=AMOUNT,
            )
            for arm in _ARMS
            if arm != "takers"
            for fixed in ("random", "hold", "hand-coded")
        ],
        "Hold time against learned takers in 3v3, as a multiple of that against fixed ones": [
            Claim(
                f"Against {fixed}",
                "shorter",
                partial(_ratio, "takers", fixed),
                high=1.0,
                bounds=AMOUNT,
            )
            for fixed in ("random", "all-to-ball", "slides", "hand-coded")
        ],
        "The benchmark's own learning log": [
            figure("Seconds at which its learner levels off", 12.0, 3.0, _plateau)
        ],
    },
    illustrate=_illustrate,
)
