"""Multi-agent reinforcement learning in classic worlds.

The names below are imported when first used, so that `sandlot --help` answers at once.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sandlot.adapters.gymnasium import gym_env as gym_env
    from sandlot.adapters.outside import batch_env as batch_env
    from sandlot.adapters.pettingzoo import parallel_env as parallel_env
    from sandlot.adapters.vector import sb3_env as sb3_env
    from sandlot.adapters.vector import vector_env as vector_env
    from sandlot.checks.benchmarks import bench as bench
    from sandlot.checks.conformance import check as check
    from sandlot.checks.verification import verify as verify
    from sandlot.deploy.battles import battle as battle
    from sandlot.deploy.exporting import export as export
    from sandlot.deploy.rcssserver.playing import connect as connect
    from sandlot.errors import SandlotError as SandlotError
    from sandlot.evaluation.evaluation import evaluate as evaluate
    from sandlot.evaluation.tournaments import tournament as tournament
    from sandlot.experiments.studies.reproduction import reproduce as reproduce
    from sandlot.experiments.sweeps.running import sweep as sweep
    from sandlot.files.own_code import trust as trust
    from sandlot.reports.run_report import report as report
    from sandlot.reports.watching import watch as watch
    from sandlot.runs.descriptions import catalogue as catalogue
    from sandlot.runs.descriptions import describe as describe
    from sandlot.runs.run import load as load
    from sandlot.training.training import resume as resume
    from sandlot.training.training import train as train

_HOMES = {
    "SandlotError": "errors",
    "batch_env": "adapters.outside",
    "battle": "deploy.battles",
    "bench": "checks.benchmarks",
    "catalogue": "runs.descriptions",
    "check": "checks.conformance",
    "connect": "deploy.rcssserver.playing",
    "describe": "runs.descriptions",
    "evaluate": "evaluation.evaluation",
    "export": "deploy.exporting",
    "gym_env": "adapters.gymnasium",
    "load": "runs.run",
    "parallel_env": "adapters.pettingzoo",
    "report": "reports.run_report",
    "reproduce": "experiments.studies.reproduction",
    "resume": "training.training",
    "sb3_env": "adapters.vector",
    "sweep": "experiments.sweeps.running",
    "tournament": "evaluation.tournaments",
    "train": "training.training",
    "trust": "files.own_code",
    "vector_env": "adapters.vector",
    "verify": "checks.verification",
    "watch": "reports.watching",
}

if "gymnasium" in sys.modules:  # else it would be slow to import, and may never be wanted
    import_module("sandlot.envs")


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("sandlot")
    if name not in _HOMES:
        raise AttributeError(f"module 'sandlot' has no attribute {name!r}")
    return getattr(import_module(f"sandlot.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
