"""The Robocode chapter's four scenarios. Its teams, like ours, are five copies of a duellist."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from sandlot.core.player import Player, Team, Tensors
from sandlot.core.world import SHARE
from sandlot.evaluation.seating import Seating, fixed_player
from sandlot.experiments.studies.illustrations import curves_over_seeds, kept_policy, replay
from sandlot.experiments.studies.study import Arm, Claim, Results, Study, Trial, figure
from sandlot.reports.pages import Block, Gallery, Heading
from sandlot.runs.plan import Plan, layered
from sandlot.worlds.tanks.world import Tanks

_ROUNDS, _DUELS, _TEAM_BATTLES, _QUICK_DIVISOR = 12_000, 2000, 500, 100
_LEARNERS = {"spinbot": ("q", "q-net", "autoencoder"), "tracker": ("q",)}
"""By whom they train against."""
_MEASURES = {"win_rate": "win rate", "score_share": "score share"}
_TOLERANCE = 0.05
_TABLE = {"alpha": 0.07, "alpha_halving_ticks": 0, "gamma": 0.998, "epsilon": 0.1}
_MATCHES = {
    "spinbot": [
        *((player, "spinbot", 1) for player in ("random", *_LEARNERS["spinbot"])),
        *((player, "spinbot", 5) for player in ("random", "q")),
        *(("q-net", "q", size) for size in (1, 5)),
    ],
    "tracker": [(player, "tracker", 1) for player in ("random", "q")],
}


def _settings(learner: str, opponent: str) -> dict[str, Any]:
    table = _TABLE if learner == "q" else {}
    return layered({"world.name": "tanks", "learner": {"name": learner, **table}, "vs": opponent})


def _run(opponent: str, trial: Trial) -> Tensors:
    divisor, result, players = _QUICK_DIVISOR if trial.quick else 1, Tensors(), {}
    for done, name in enumerate(_LEARNERS[opponent]):
        session = trial.session(_settings(name, opponent), {"episodes": _ROUNDS // divisor})
        spells = trial.part(done, len(_LEARNERS[opponent])).train(session)
        rounds = np.concatenate([played.metrics[:, 0] for played in spells]).astype(np.float32)
        result |= {f"{name}/{measure}": rounds[:, n] for n, measure in enumerate(_MEASURES)}
        policy, plan = session.policies()["player"].tensors, session.plan
        players[name] = partial(plan.learner.frozen, policy=policy)
        result |= kept_policy(policy) if (name, trial.seed) == ("q", 0) else {}
    for player, rival, size in _MATCHES[opponent]:
        world = Tanks(team_size=size)
        sides: list[Player] = [
            players[name](Team.of(world, 0, 1))
            if name in players
            else fixed_player(world, name, [0])[0]
            for name in (player, rival)
        ]
        lineup = [(place.side, 0) for place in world.places()]
        seating = Seating(sides, [player, rival], [lineup], list(range(size)))
        episodes = (_DUELS if size == 1 else _TEAM_BATTLES) // divisor
        metrics = trial.judge(world, seating, episodes)
        figures = [metrics[measure].mean for measure in _MEASURES]
        result[f"{player} v {rival}, {size}"] = np.array(figures)
    return result


def _figure(player: str, rival: str, size: int, measure: int, results: Results) -> float:
    arm = "tracker" if rival == "tracker" else "spinbot"
    return float(results[arm][f"{player} v {rival}, {size}"][measure])


def _lead(player: str, other: str, rival: str, size: int, measure: int, results: Results) -> float:
    return _figure(player, rival, size, measure, results) - _figure(
        other, rival, size, measure, results
    )


def _figures(text: str, paper: float, player: str, rival: str, size: int = 1) -> list[Claim]:
    """The chapter does not always say which measure it gives, so each is held to its figure."""
    return [
        figure(
            f"{text}: {name}", paper, _TOLERANCE, partial(_figure, player, rival, size, n), SHARE
        )
        for n, name in enumerate(_MEASURES.values())
    ]


def _leads(text: str, player: str, other: str, rival: str, size: int = 1) -> list[Claim]:
    return [
        Claim(f"{text}: {name}", "ahead", partial(_lead, player, other, rival, size, n), low=0.0)
        for n, name in enumerate(_MEASURES.values())
    ]


def _beats_spinbot(text: str, player: str) -> list[Claim]:
    return [
        Claim(
            f"{text}: {name}",
            "a curve",
            partial(_figure, player, "spinbot", 1, n),
            low=0.5,
            bounds=SHARE,
        )
        for n, name in enumerate(_MEASURES.values())
    ]


def _illustrate(seeds: Sequence[Results]) -> list[Block]:
    charts = [
        curves_over_seeds(
            {name: [results[arm][f"{name}/{measure}"] for results in seeds] for name in learners},
            measure,
            f"Against {arm}.",
            SHARE,
        )
        for arm, learners in _LEARNERS.items()
        for measure in _MEASURES
    ]
    return [
        Heading("Learning, exploration included"),
        Gallery(charts),
        Heading("The first seed's table against SpinBot"),
        replay(Plan.resolve(_settings("q", "spinbot")), seeds[0]["spinbot"], "q"),
    ]


STUDY = Study(
    title="Robocode: a Q-table, a Q-network and an auto-encoder, alone and in teams",
    source=(
        "Ulusoy, Guzel and Bostanci, A Q-Learning-Based Approach for Simple and Multi-Agent "
        "Systems, IntechOpen, doi 10.5772/intechopen.88484."
    ),
    world="tanks",
    seeds=10,
    arms=[Arm(arm, partial(_run, arm), len(learners) ** 2) for arm, learners in _LEARNERS.items()],
    claims={
        "Scenario 1: the table": [
            *_figures("Against SpinBot", 0.87, "q", "spinbot"),
            *_figures("Against Tracker", 0.92, "q", "tracker"),
            *_leads("Lead over random, against SpinBot", "q", "random", "spinbot"),
            *_leads("Lead over random, against Tracker", "q", "random", "tracker"),
        ],
        "Scenario 2: the networks": [
            *_beats_spinbot("The network against SpinBot", "q-net"),
            *_beats_spinbot("The auto-encoder against SpinBot", "autoencoder"),
            *_leads("The network's lead over the auto-encoder", "q-net", "autoencoder", "spinbot"),
            *_figures("The network against the table", 0.54, "q-net", "q"),
        ],
        "Scenario 3: five tables against five SpinBots": [
            *_figures("The tables", 0.65, "q", "spinbot", 5),
            *_leads("Lead over five random tanks", "q", "random", "spinbot", 5),
        ],
        "Scenario 4: five networks against five tables": _figures(
            "The networks", 0.705, "q-net", "q", 5
        ),
    },
    illustrate=_illustrate,
    trains_networks=True,
)
