"""The first experiment of the corridor paper: three kinds of agent, six of a kind at a time."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from sandlot.core.player import Tensors
from sandlot.core.world import SHARE
from sandlot.experiments.studies.illustrations import curves_over_seeds, kept_policy, replay
from sandlot.experiments.studies.study import Arm, Claim, Results, Study, Trial, figure
from sandlot.reports.pages import Block, Gallery, Heading
from sandlot.runs.plan import Plan, layered

SOURCE = (
    "Miyamoto, Watanabe and Takefuji, Adaptation to Other Agent's Behavior Using Meta-Strategy "
    "Learning by Collision Avoidance Simulation, Applied Sciences 11(4) 1786, 2021."
)
PAPER = {
    "alpha": 0.05,
    "gamma": 0.9,
    "shared": False,
    "first_temperature": 5.0,
    "last_temperature": 0.1,
    "cooling_episodes": 500,
}
"""The paper's learner settings, stated in full so that no default of Sandlot's comes into it."""
PAPER_META = {
    **PAPER,
    "name": "meta",
    "strategies": 2,
    "guided_episodes": 0,
    "unguided_episodes": 0,
    "strategy_alpha": 0.05,
    "strategy_epsilon": 0.0,
    "keep_strategy": False,
}

_EPISODES, _QUICK_EPISODES = 3000, 30
_TABLE_2 = {"plain": 342.9, "cooperative": 280.7, "meta": 384.6}
_FARMING = 100
_DEFAULT = "default"
_READINGS: dict[str, dict[str, Any]] = {
    _DEFAULT: {},
    "diamond": {"world.field_of_view": "diamond"},
    "cross": {"world.field_of_view": "cross"},
    "shared-tables": {"learner.shared": True},
    "conflict-ahead": {"world.conflict": "ahead"},
    "compass": {"world.compass": True},
    "diamond-ahead-compass": {
        "world.field_of_view": "diamond",
        "world.conflict": "ahead",
        "world.compass": True,
    },
}


def _settings(kind: str, reading: str, episodes: int) -> dict[str, Any]:
    learner = {**PAPER, "name": "q"}
    if kind == "meta":  # the paper gives no length for this pre-training: we take the main one
        learner = {**PAPER_META, "guided_episodes": episodes}
    unpaid = {"active_reward": 0.0, "passive_reward": 0.0} if kind == "plain" else {}
    length = episodes * (3 if kind == "meta" else 1)
    base = {"world": {"name": "corridor", **unpaid}, "learner": learner, "episodes": length}
    return layered(base, _READINGS[reading])


def _run(kind: str, reading: str, trial: Trial) -> Tensors:
    episodes = _QUICK_EPISODES if trial.quick else _EPISODES
    session = trial.session(_settings(kind, reading, episodes))
    spells = list(trial.train(session))
    metrics = np.concatenate([it.metrics for it in spells])[-episodes:].astype(np.float32)
    names = (metric.name for metric in session.plan.world.metrics)
    result: Tensors = dict(zip(names, np.moveaxis(metrics, -1, 0)))
    result["reward"] = np.concatenate([it.rewards for it in spells])[-episodes:].astype(np.float32)
    if (kind, reading, trial.seed) == ("meta", _DEFAULT, 0):
        result |= kept_policy(session.policies()["player"].tensors)
    return result


def _late(results: Results, reading: str, kind: str, name: str = "forward_moves") -> Any:
    """[episode, agent] in the last third: the paper's last 1,000 episodes."""
    values = results[f"{reading}.{kind}"][name]
    return values[-len(values) // 3 :]


def _forward(reading: str, kind: str, results: Results) -> float:
    return float(_late(results, reading, kind).mean())


def _lead(reading: str, winner: str, loser: str, results: Results) -> float:
    return _forward(reading, winner, results) - _forward(reading, loser, results)


def _farming(reading: str, name: str, results: Results) -> float:
    return float((_late(results, reading, "cooperative", name).max(axis=1) > _FARMING).mean())


def _steadiness(results: Results) -> float:
    spread = {kind: _late(results, _DEFAULT, kind).mean(axis=1).std() for kind in _TABLE_2}
    return float(min(spread["plain"], spread["cooperative"]) - spread["meta"])


def _cooperative_share(results: Results) -> float:
    cooperative = _late(results, _DEFAULT, "cooperative", "cooperative_reward").mean(axis=0)
    rest = _late(results, _DEFAULT, "cooperative", "reward").mean(axis=0) - cooperative
    return float((cooperative / (cooperative + np.maximum(rest, 0.0) + 1e-9)).max())


def _episodes_to_converge(results: Results) -> float:
    """Until a mean over a thirtieth of the run first reaches 95% of the final level."""
    moves = results[f"{_DEFAULT}.plain"]["forward_moves"].mean(axis=1)
    window = len(moves) // 30
    smooth = np.convolve(moves, np.ones(window) / window, "valid")
    return float(np.argmax(smooth >= 0.95 * _forward(_DEFAULT, "plain", results)) + window / 2)


def _main_claims(reading: str) -> list[Claim]:
    return [
        *(
            figure(f"Forward moves, {kind}", paper, 0.1 * paper, partial(_forward, reading, kind))
            for kind, paper in _TABLE_2.items()
        ),
        *(
            Claim(
                f"Lead of {winner} over {loser}",
                f"{_TABLE_2[winner] - _TABLE_2[loser]:.1f}",
                partial(_lead, reading, winner, loser),
                low=0.0,
            )
            for winner, loser in (
                ("meta", "plain"),
                ("meta", "cooperative"),
                ("plain", "cooperative"),
            )
        ),
        figure(
            "Share of episodes in which an agent is given way over 100 times",
            0.326,
            0.1,
            partial(_farming, reading, "given_way"),
            SHARE,
        ),
    ]


_FURTHER_CLAIMS = [
    figure(
        "Share of episodes in which an agent's cooperative reward passes 100",
        0.326,
        0.1,
        partial(_farming, _DEFAULT, "cooperative_reward"),
        SHARE,
    ),
    Claim(
        "Cooperative share of reward, for the agent with most",
        "most",
        _cooperative_share,
        0.5,
        bounds=SHARE,
    ),
    Claim("How much smaller meta's spread is than the others'", "11.8", _steadiness, low=0.0),
    Claim("Episodes until plain converges", "over 1,000", _episodes_to_converge, low=1000.0),
]


def _illustrate(seeds: Sequence[Results]) -> list[Block]:
    def over_agents(kind: str, name: str) -> list[Any]:
        return [results[f"{_DEFAULT}.{kind}"][name].mean(axis=1) for results in seeds]

    charts = [
        curves_over_seeds({kind: over_agents(kind, name) for kind in _TABLE_2}, name, caption)
        for name, caption in (
            ("forward_moves", "Forward moves, as the paper counts them: blocked ones too."),
            ("laps", "Laps, which only real progress adds to."),
        )
    ]
    rewards = {name: over_agents("cooperative", name) for name in ("reward", "cooperative_reward")}
    charts.append(curves_over_seeds(rewards, "an episode", "The cooperative agents' reward."))
    plan = Plan.resolve(_settings("meta", _DEFAULT, _EPISODES))
    return [
        Heading("Learning, under the default reading"),
        Gallery(charts),
        Heading("The meta-strategy agents of the first seed"),
        replay(plan, seeds[0][f"{_DEFAULT}.meta"], "meta"),
    ]


STUDY = Study(
    title="The corridor: plain, cooperative and meta-strategy agents",
    source=SOURCE,
    world="corridor",
    seeds=10,
    arms=[
        Arm(f"{reading}.{kind}", partial(_run, kind, reading), cost=4.0 if kind == "meta" else 1.0)
        for reading in _READINGS
        for kind in _TABLE_2
    ],
    claims={
        "The default reading": [*_main_claims(_DEFAULT), *_FURTHER_CLAIMS],
        **{f"Another reading: {it}": _main_claims(it) for it in _READINGS if it != _DEFAULT},
    },
    illustrate=_illustrate,
)
