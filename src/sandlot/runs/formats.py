"""The version of what Sandlot stores, and how what earlier versions stored is read.

Format 2 adds a run's history to its tensor files, and names the columns of its curve there.
"""

from typing import Any

import numpy as np

from sandlot.core.player import Learner, Tensors
from sandlot.core.world import World

FORMAT = 2

_FIRST_CORRIDOR_METRICS = ["forward_moves", "laps", "cooperative_reward", "given_way"]


def upgraded_notes(notes: dict[str, Any], world: str, metrics: list[str]) -> dict[str, Any]:
    """Those of a policy or a checkpoint. In format 1 they were the squads alone."""
    if "squads" in notes:
        return notes
    metrics = _FIRST_CORRIDOR_METRICS if world == "corridor" else metrics
    return {"squads": notes, "metrics": metrics, "history": None}


def upgraded_tensors(
    tensors: Tensors, notes: dict[str, Any], learner: Learner, world: World
) -> Tensors:
    """Format 1 padded a Q-network's standardisation, and a central critic's inputs."""
    tensors = dict(tensors)
    for side, squad in notes["squads"].items():
        features = len(squad["features"])
        for name in (
            {f"{side}/centre", f"{side}/scale"} & tensors.keys() if learner.name == "q-net" else ()
        ):
            tensors[name] = tensors[name][:features]
        if learner.name == "ppo" and f"{side}/inputs" in tensors:
            settings = dict(learner)
            hidden = (
                settings["hidden"]
                if settings["critic_hidden"] is None
                else settings["critic_hidden"]
            )
            _drop_padding(tensors, side, features, (*hidden, 1)[0], world)
    return tensors


def _drop_padding(tensors: Tensors, side: str, features: int, units: int, world: World) -> None:
    """Each seat's senses were as wide as the widest's. The padding was always 0, and fed the
    critic's first layer of `units`."""
    widths = [len(place.role.features) for place in world.places()]
    senses = np.arange(max(widths)) < np.array(widths)[:, None]
    kept = np.append(np.ones(features, np.bool_), senses)
    standard, critic = tensors[f"{side}/standard"], tensors[f"{side}/critic"]
    if standard.shape[1] == len(kept) and not kept.all():
        first = critic[:, : units * len(kept)].reshape(3, units, -1)[..., kept].reshape(3, -1)
        tensors[f"{side}/critic"] = np.hstack([first, critic[:, units * len(kept) :]])
        tensors[f"{side}/standard"] = standard[:, kept]


def upgraded_result(result: dict[str, Any]) -> dict[str, Any]:
    """That of a sweep's trial. In format 1 it was the metrics alone."""
    if isinstance(result.get("metrics"), dict):
        return result
    return {"metrics": result, "cut_short": 0, "shortfall": None}
