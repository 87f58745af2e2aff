"""The intersection: do cars that learn together slow down and yield, and keep to one side?"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from sandlot.core.player import Team, Tensors
from sandlot.core.world import ANY_NUMBER, SHARE
from sandlot.evaluation.seating import Seating
from sandlot.evaluation.statistics import band_over_seeds, estimate_mean
from sandlot.experiments.studies.illustrations import kept_policy, replay, seated
from sandlot.experiments.studies.study import Arm, Claim, Results, Study, Trial
from sandlot.reports import pictures, plots
from sandlot.reports.pages import Block, Gallery, Heading, Paragraph, Picture, Table
from sandlot.runs.plan import Plan, layered
from sandlot.runtime.game import Game, Purpose
from sandlot.worlds.intersection.cars import Action
from sandlot.worlds.intersection.laws import Laws, density_by_direction, measure_laws, record_trips
from sandlot.worlds.intersection.senses import mirrored_features

_QUICK_DIVISOR, _TRIPS, _POINTS, _BINS = 200, 6000, 40, 160
_BATCHES = {"batch": 16_384, "minibatch": 1024}
_PUBLISHED = {**_BATCHES, "hidden": [256, 256], "learning_rate": 1e-3}
_SMALL = {**_BATCHES, "hidden": [64, 64], "learning_rate": 3e-3}
_FEWER_SEEDS = 3
# Fewer cars make fewer decisions a tick, so each arm's ticks give about as many decisions.
_ARMS: dict[str, dict[str, Any]] = {
    "published": {"ticks": 1_800_000, "learner": _PUBLISHED},
    "small": {"ticks": 1_800_000, "learner": _SMALL},
    "4-cars": {"ticks": 3_400_000, "learner": _SMALL, "world.cars": 4},
    "16-cars": {"ticks": 1_000_000, "learner": _SMALL, "world.cars": 16},
    "noisy": {"ticks": 1_800_000, "learner": _SMALL, "world.sensor_noise": 3.0},
}
_COLOURS = {"east": "#e69f00", "south": "#0072b2", "west": "#d6336c", "north": "#009e73"}


def _settings(arm: str) -> dict[str, Any]:
    world = {"name": "intersection", "head_on_reward": 0.0}  # it would pay for keeping to a side
    return layered({"world": world}, _ARMS[arm])


def _train(arm: str, trial: Trial) -> Tensors:
    settings = _settings(arm)
    session = trial.session(
        settings, {"ticks": settings["ticks"] // (_QUICK_DIVISOR * trial.quick or 1)}
    )
    for _ in trial.train(session):
        pass
    plan, policy, curve = session.plan, session.policies()["player"].tensors, session.curve.table()
    shares = np.linspace(0.0, 1.0, _POINTS + 1)[1:]
    result = {
        f"curve/{name}": np.interp(shares * curve["ticks"][-1], curve["ticks"], curve[name])
        for name in ("arrival_rate", "crash_rate")
    }
    together = seated(plan, kept_policy(policy))
    mirror = plan.learner.frozen(Team.of(plan.world, 0, 1), mirrored_policy(policy))
    alternating = [[(seat % 2, 0) for seat in together.own_seats]]
    mixed = together._replace(players=[*together.players, mirror], lineups=alternating)
    result["mixed_crash_rate"] = _observe(plan, mixed, trial)["crash_rate"]
    return (
        result | _observe(plan, together, trial) | (kept_policy(policy) if trial.seed == 0 else {})
    )


def _untrained(trial: Trial) -> Tensors:
    session = trial.session(_settings("small"))
    policy = kept_policy(session.policies()["player"].tensors)
    return _observe(session.plan, seated(session.plan, policy), trial)


def _observe(plan: Plan, seating: Seating, trial: Trial) -> Tensors:
    episodes = max(2, _TRIPS // (20 if trial.quick else 1) // (5 * len(seating.own_seats)))
    metrics = trial.judge(plan.world, seating, episodes)
    game = Game(plan.world, seating.players, seating.lineups, tick_by_tick=True)
    game.start(trial.seed, Purpose.EVALUATION)
    trips = record_trips(game, episodes)
    figures = {name: it.mean for name, it in metrics.items()} | measure_laws(trips)._asdict()
    density = density_by_direction(trips, _BINS).astype(np.float32)
    return {name: np.array([value]) for name, value in figures.items()} | {"density": density}


def mirrored_policy(policy: Tensors) -> Tensors:
    """The driver who does in any scene what `policy` does in its mirror image."""
    order, signs = mirrored_features()  # a mirror is its own inverse, and so is `order`
    flip, last = np.array(signs, np.float32), sum(name.startswith("bias.") for name in policy) - 1
    swap = {Action.LEFT: Action.RIGHT, Action.RIGHT: Action.LEFT}
    actions = [swap.get(action, action) for action in Action]
    mirrored = {
        **policy,
        "centre": policy["centre"][order] * flip,
        "scale": policy["scale"][order],
        "weight.0": policy["weight.0"][:, order] * flip,
    }
    return mirrored | {name: mirrored[name][actions] for name in (f"weight.{last}", f"bias.{last}")}


def _figure(arm: str, name: str, results: Results) -> float:
    return float(results[arm][name][0])


def _gap(arm: str, other: str, name: str, results: Results) -> float:
    return _figure(arm, name, results) - _figure(other, name, results)


def _keeps_left(results: Results) -> float:
    return float(_figure("small", "left_share", results) > 0.5)


def _cost_of_mixing(results: Results) -> float:
    return _figure("small", "mixed_crash_rate", results) - _figure("small", "crash_rate", results)


def _law_claims(arm: str, seeds: int | None) -> list[Claim]:
    def lead(text: str, paper: str, name: str) -> Claim:
        return Claim(text, paper, partial(_gap, arm, "untrained", name), low=0.0, seeds=seeds)

    return [
        lead("Slowing before a conflict (m/s), less the untrained cars'", "law 1", "slowing"),
        lead("Share of driving on one side, less the untrained cars'", "law 2", "firmness"),
    ]


def _effect(text: str, arm: str, other: str) -> Claim:
    return Claim(text, "untested", partial(_gap, arm, other, "firmness"), 0.0, seeds=_FEWER_SEEDS)


def _illustrate(seeds: Sequence[Results]) -> list[Block]:
    by_arm = {arm: [it[arm] for it in seeds if arm in it] for arm in (*_ARMS, "untrained")}
    names = ("arrival_rate", "crash_rate", *Laws._fields[1:])
    rows = [
        (
            arm,
            len(results),
            *(
                estimate_mean(
                    [it[name][0] for it in results], ANY_NUMBER if name == "slowing" else SHARE
                )
                for name in names
            ),
        )
        for arm, results in by_arm.items()
    ]
    maps = [
        Picture(
            pictures.png_address(pictures.overlay(result["density"], list(_COLOURS.values()))),
            f"{arm}, seed {seed}: {result['left_share'][0]:.0%} on the left",
        )
        for arm in ("published", "small", "untrained")
        for seed, result in enumerate(by_arm[arm][: 1 if arm == "untrained" else 20])
    ]
    charts = []
    for name in ("arrival_rate", "crash_rate"):
        done = np.linspace(0.0, 100.0, _POINTS + 1)[1:]
        curves = {arm: [it[f"curve/{name}"] for it in by_arm[arm]] for arm in _ARMS}
        bands = {arm: plots.Band(done, *band_over_seeds(it, SHARE)) for arm, it in curves.items()}
        charts.append(Picture(plots.curves(bands, "% of training", name), "While learning."))
    return [
        Heading("Every arm, on fresh trips"),
        Table(["Arm", "Seeds", *names], rows),
        Heading("Where the traffic drives"),
        Paragraph("By direction: east is orange, south blue, west red and north green."),
        Gallery(maps, small=True),
        Heading("Learning"),
        Gallery(charts),
        Heading("The published network's first seed"),
        replay(Plan.resolve(_settings("published")), seeds[0]["published"], "ppo"),
    ]


STUDY = Study(
    title="The intersection: social laws that cars learn by themselves",
    source=(
        "Ganz and Keselbrener, Learning social laws in multi agents environment, Technion. It "
        "reports two laws, with no figures: slow down and yield, and keep to the left."
    ),
    world="intersection",
    seeds=10,
    arms=[
        *(
            Arm(
                arm,
                partial(_train, arm),
                2.5 if arm == "published" else 1.0,
                seeds=None if arm == "small" else _FEWER_SEEDS,
            )
            for arm in _ARMS
        ),
        Arm("untrained", _untrained, 0.1),
    ],
    claims={
        f"The published network, 2 x 256 ({_FEWER_SEEDS} seeds)": _law_claims(
            "published", _FEWER_SEEDS
        ),
        "A small network, 2 x 64": [
            *_law_claims("small", None),
            Claim("Share of seeds that keep left", "left", _keeps_left, low=0.5, bounds=SHARE),
            Claim("More crashes when half keep the other side", "untested", _cost_of_mixing, 0.0),
        ],
        f"What makes a side firmer ({_FEWER_SEEDS} seeds)": [
            _effect("8 cars over 4", "small", "4-cars"),
            _effect("16 cars over 8", "16-cars", "small"),
            _effect("3 m of sensor noise over none", "noisy", "small"),
        ],
    },
    illustrate=_illustrate,
    trains_networks=True,
)
