"""Multi-agent reinforcement learning in classic worlds.

The names below are imported when first used, so that `sandlot --help` answers at once.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sandlot.bridges.exporting import export as export
    from sandlot.bridges.gymnasium import gym_env as gym_env
    from sandlot.bridges.pettingzoo import parallel_env as parallel_env
    from sandlot.bridges.rcssserver.playing import connect as connect
    from sandlot.bridges.robocode.battles import battle as battle
    from sandlot.bridges.vector import sb3_env as sb3_env
    from sandlot.bridges.vector import vector_env as vector_env
    from sandlot.core.errors import SandlotError as SandlotError
    from sandlot.lab.benchmarks import bench as bench
    from sandlot.lab.conformance import check as check
    from sandlot.lab.descriptions import catalogue as catalogue
    from sandlot.lab.descriptions import describe as describe
    from sandlot.lab.evaluation import evaluate as evaluate
    from sandlot.lab.own_code import trust as trust
    from sandlot.lab.reports import report as report
    from sandlot.lab.runs import load as load
    from sandlot.lab.sweeps.running import sweep as sweep
    from sandlot.lab.tournaments import tournament as tournament
    from sandlot.lab.training import resume as resume
    from sandlot.lab.training import train as train
    from sandlot.lab.verification import verify as verify
    from sandlot.lab.watching import watch as watch
    from sandlot.studies.reproduction import reproduce as reproduce

_HOMES = {
    "SandlotError": "core.errors",
    "battle": "bridges.robocode.battles",
    "bench": "lab.benchmarks",
    "catalogue": "lab.descriptions",
    "check": "lab.conformance",
    "connect": "bridges.rcssserver.playing",
    "describe": "lab.descriptions",
    "evaluate": "lab.evaluation",
    "export": "bridges.exporting",
    "gym_env": "bridges.gymnasium",
    "load": "lab.runs",
    "parallel_env": "bridges.pettingzoo",
    "report": "lab.reports",
    "reproduce": "studies.reproduction",
    "resume": "lab.training",
    "sb3_env": "bridges.vector",
    "sweep": "lab.sweeps.running",
    "tournament": "lab.tournaments",
    "train": "lab.training",
    "trust": "lab.own_code",
    "vector_env": "bridges.vector",
    "verify": "lab.verification",
    "watch": "lab.watching",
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
