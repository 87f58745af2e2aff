"""UaiSoccer2D: does a shared Q-table, paid from a fixed matrix, make a team better?"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from sandlot.core.player import Tensors
from sandlot.evaluation.evaluation import Match
from sandlot.evaluation.statistics import estimate_mean
from sandlot.experiments.studies.illustrations import curves_over_seeds, kept_policy, replay, seated
from sandlot.experiments.studies.study import Arm, Claim, Results, Study, Trial
from sandlot.reports.pages import Block, Gallery, Heading, Paragraph, Table
from sandlot.runs.plan import Plan, layered
from sandlot.training.session import Session

_OPPONENTS = ("hand-coded", "dribblers", "passers", "long-ball", "all-out", "cautious")

_GAMES = {"untrained": 0, "30 games": 30, "90 games": 90}
_CONTROL = "best-paid"
_MATCHES, _QUICK_DIVISOR = 5, 15
_PAPER = {"name": "q", "alpha": 0.95, "gamma": 1.0, "decision_gamma": 0.95, "shared": True}


def _settings(quick: bool = False) -> dict[str, Any]:
    world = {"name": "soccer", **({"half_seconds": 20} if quick else {})}
    return layered({"world": world, "learner": _PAPER, "vs": "hand-coded"})


def _run(trial: Trial) -> Tensors:
    """One training, judged at each stage. Every stage and control meets the same matches."""
    divisor, result, played = _QUICK_DIVISOR if trial.quick else 1, Tensors(), [np.zeros(0)]
    session = trial.session(_settings(trial.quick), {"episodes": 1})
    for done, (stage, games) in enumerate(_GAMES.items()):
        if games:
            plan = Plan.resolve(layered(session.plan.tree(), {"episodes": games // divisor}))
            session = Session(plan, session.checkpoint())
            played += [it.metrics[:, 0, 0] for it in trial.part(done, len(_GAMES)).train(session)]
        policy = kept_policy(session.policies()["player"].tensors)
        result[stage] = _against_the_six(session.plan, policy, trial)
    result[_CONTROL] = _against_the_six(session.plan, None, trial)
    return result | policy | {"training": np.concatenate(played)}


def _against_the_six(plan: Plan, policy: Tensors | None, trial: Trial) -> Any:
    """[team, (goals for, goals against)], each the sum of five matches, as in the paper's table."""
    sums = []
    for team in _OPPONENTS:
        setup = plan.setup.changed({"vs": [team]})
        if policy is None:
            seating = Match(plan.world, setup, _CONTROL).seating()
        else:
            seating = seated(Plan(plan.world, plan.learner, setup), policy)
        metrics = trial.judge(plan.world, seating, _MATCHES)
        lead, goals = metrics["goal_difference"].mean, metrics["goals"].mean
        sums.append([_MATCHES * (goals + lead) / 2.0, _MATCHES * (goals - lead) / 2.0])
    return np.array(sums)


def _difference(stage: str, results: Results) -> float:
    scored, conceded = results["team"][stage].mean(axis=0) / _MATCHES
    return float(scored - conceded)


def _lead(stage: str, other: str, paper: str) -> Claim:
    def measure(results: Results) -> float:
        return _difference(stage, results) - _difference(other, results)

    return Claim(f"After {stage}, over {other}", paper, measure, low=0.0)


def _illustrate(seeds: Sequence[Results]) -> list[Block]:
    stages = [*_GAMES, _CONTROL]
    goals = {stage: np.array([results["team"][stage] for results in seeds]) for stage in stages}
    rows = [
        (team, *("{:.1f} : {:.1f}".format(*goals[stage][:, n].mean(axis=0)) for stage in stages))
        for n, team in enumerate(_OPPONENTS)
    ]
    overall = (estimate_mean(list(map(partial(_difference, it), seeds))) for it in stages)
    training = {"learning": [results["team"]["training"] for results in seeds]}
    return [
        Heading("Goals for and against in five matches"),
        Paragraph("Means over the seeds. The last row is the goal difference a match."),
        Table(["Against", *stages], [*rows, ("all six", *overall)]),
        Heading("Training against hand-coded, exploration included"),
        Gallery([curves_over_seeds(training, "goal difference", "Each match.")]),
        Heading("The first seed's team after 90 games"),
        replay(Plan.resolve(_settings()), seeds[0]["team"], "q"),
    ]


STUDY = Study(
    title="UaiSoccer2D: a team that shares one Q-table",
    source=(
        "Ottoni, Lamperti and Nepomuceno, UaiSoccer2D: Team Description Paper, RoboCup 2012. Its "
        "table of results is lost from the text that we had, so the claims are its aims."
    ),
    world="soccer",
    seeds=20,
    arms=[Arm("team", _run)],
    claims={
        "Lead in goal difference a match, against the six teams": [
            _lead("30 games", "untrained", "learns"),
            _lead("90 games", "untrained", "learns"),
            _lead("90 games", "30 games", "learns on"),
            _lead("30 games", _CONTROL, "untested"),
            _lead("90 games", _CONTROL, "untested"),
        ]
    },
    illustrate=_illustrate,
)
