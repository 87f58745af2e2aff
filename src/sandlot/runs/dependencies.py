"""Notices when a run or a table that another run played with has changed."""

import hashlib
from pathlib import Path

from sandlot.files.whole import checksum
from sandlot.runs.history import History
from sandlot.runs.plan import Plan
from sandlot.runs.run import POLICY, load
from sandlot.runs.sources import Source, located, source_of


def checksums(plan: Plan) -> dict[str, str]:
    """Of each stored player in the plan's line-up, by name."""
    found = {}
    for name in plan.players():
        source = source_of(name, plan.world, plan.learner.name)
        if source == Source.TABLE:
            found[name] = hashlib.sha256(Path(name).read_bytes()).hexdigest()
        elif source == Source.RUN and (located(name, plan.world.name) / POLICY).exists():
            squads = load(name, plan.world.name).squads
            sides = {side: checksum(it.tensors, {}) for side, it in squads.items()}
            found[name] = checksum({}, sides)
    return found


def changed_since(history: History | None, plan: Plan) -> list[str]:
    if history is None or history.depends_on is None:
        return []
    return [name for name, now in checksums(plan).items() if now not in history.depends_on]
