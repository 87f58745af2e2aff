"""The version of what Sandlot stores, and how what earlier versions stored is read.

Format 2 adds a run's history to its tensor files, and names the columns of its curve there.
"""

from typing import Any

from sandlot.core.player import Tensors

FORMAT = 2

_FIRST_CORRIDOR_METRICS = ["forward_moves", "laps", "cooperative_reward", "given_way"]


def upgraded_notes(notes: dict[str, Any], world: str, metrics: list[str]) -> dict[str, Any]:
    """Those of a policy or a checkpoint. In format 1 they were the squads alone."""
    if "squads" in notes:
        return notes
    metrics = _FIRST_CORRIDOR_METRICS if world == "corridor" else metrics
    return {"squads": notes, "metrics": metrics, "history": None}


def upgraded_tensors(tensors: Tensors, learner: str) -> Tensors:
    """Format 1 had another word for a log-probability."""
    if learner not in ("ppo", "q-net", "autoencoder"):
        return tensors
    return {name.replace("/log_chance", "/log_prob"): array for name, array in tensors.items()}


def upgraded_result(result: dict[str, Any]) -> dict[str, Any]:
    """That of a sweep's trial. In format 1 it was the metrics alone."""
    if isinstance(result.get("metrics"), dict):
        return result
    return {"metrics": result, "cut_short": 0, "shortfall": None}
