"""One trial, packed so that a worker needs nothing from this machine's disk."""

import hashlib
import inspect
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from sandlot.evaluation.evaluation import judge_seated
from sandlot.files.own_code import PETTINGZOO, look_up, module_and_attribute, named, source_file
from sandlot.jit.fingerprint import code_hash
from sandlot.runs.plan import Plan, Tree, layered
from sandlot.runs.run import POLICY, SETTINGS, Checkpoint, Squad
from sandlot.training.session import Session
from sandlot.worlds import VERSIONS

_LIBRARIES = ("sandlot.", "pydantic.")


class Job(NamedTuple):
    tree: Tree
    eval_episodes: int
    modules: dict[str, str | None]
    """Each `module:Class` that it names, with the file, unless no other process can import it."""
    files: dict[str, dict[str, bytes]]
    """Each run or table that it names, with the files that playing it takes."""

    @classmethod
    def of(cls, plan: Plan, eval_episodes: int | None) -> "Job":
        sources = {name: source_file(name) for name in plan.own_code()}
        modules = {name: str(file) if file else None for name, file in sources.items()}
        files = {
            name: _contents(Path(name))
            for name in (*plan.players(), plan.setup.init or "")
            if Path(name).is_absolute() and Path(name).exists()
        }
        return cls(plan.tree(), eval_episodes or plan.world.usual().episodes, modules, files)

    def key(self) -> str:
        """It changes with the settings, the world's version, and the code or runs they name."""
        digest = hashlib.sha256(
            json.dumps([self.tree, self.eval_episodes], sort_keys=True).encode()
        )
        digest.update(bytes(VERSIONS.get(self.tree["world"]["name"], 0)))
        for content in (
            *(Path(file).read_bytes() for file in self.modules.values() if file),
            *(content for files in self.files.values() for content in files.values()),
        ):
            digest.update(content)
        for thing in (look_up(it) for it in self.modules if not it.startswith(PETTINGZOO)):
            kind = thing if inspect.isclass(thing) else type(thing)
            own = [it for it in kind.__mro__ if not it.__module__.startswith(_LIBRARIES)]
            digest.update(code_hash(thing, *own).encode())
        return digest.hexdigest()[:12]


def is_single_file(name: str) -> bool:
    """Whether `module:Class` is of no package."""
    file = source_file(name)
    return "." not in module_and_attribute(name)[0] and (file is None or file.name != "__init__.py")


def _contents(path: Path) -> dict[str, bytes]:
    files = [path] if path.is_file() else [path / SETTINGS, path / POLICY]
    return {"" if file == path else file.name: file.read_bytes() for file in files if file.exists()}


class Finished(NamedTuple):
    result: dict[str, Any]
    checkpoint: Checkpoint
    policies: dict[str, Squad]


def run_trial(job: Job, seed: int, is_local: bool, advance: Callable[[float], None]) -> Finished:
    for name, file in job.modules.items():
        module, attribute = module_and_attribute(name)
        if file:
            named(f"{file if is_local and is_single_file(name) else module}:{attribute}")
    with tempfile.TemporaryDirectory() as folder:
        places = {name: Path(folder, str(number)) for number, name in enumerate(job.files)}
        for name, place in places.items():
            for file, content in job.files[name].items():
                (place / file).parent.mkdir(exist_ok=True)
                (place / file).write_bytes(content)

        def here(name: str) -> str:
            return str(places.get(name, name))

        init = job.tree.get("init")
        plan = Plan.resolve(layered(job.tree, {"seed": seed, "init": init and here(init)}))
        session = Session(plan.with_players(here))
        for _ in session.play():
            advance(session.share_done)
        judged = judge_seated(session.plan.world, session.frozen_seating(), seed, job.eval_episodes)
    metrics = {name: estimate.mean for name, estimate in judged.metrics.items()}
    checkpoint = session.checkpoint()
    shortfall = checkpoint.history.shortfall(session.plan)
    result = {"metrics": metrics, "cut_short": judged.cut_short, "shortfall": shortfall}
    return Finished(result, checkpoint, session.policies())
