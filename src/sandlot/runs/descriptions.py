"""What there is, as plain data: for `sandlot list`, `sandlot describe` and the docs' tables."""

import inspect
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from sandlot.core.settings import Settings
from sandlot.files.own_code import Nameable, table_of
from sandlot.files.whole import PathLike
from sandlot.runs.catalogue import LEARNERS, STUDIES, WORLDS, learner_class, world_class
from sandlot.runs.plan import Plan, layered, read_config, typed, world_from
from sandlot.runs.sources import scripted_names


def catalogue() -> dict[str, Any]:
    """The worlds with their scripted players, the learners and the studies."""
    worlds = {}
    for name in WORLDS:
        world = world_class(name).parse({})
        players = {role.name: scripted_names(role) for role in world.roles().values()}
        worlds[name] = {"about": _summary(type(world)), "players": players}
    learners = {name: {"about": _summary(learner_class(name))} for name in LEARNERS}
    studies = {name: {"about": resolve_name(home).title} for name, home in STUDIES.items()}
    return {"worlds": worlds, "learners": learners, "studies": studies}


def describe(
    world: Nameable,
    learner: Nameable | None = None,
    *,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    **world_settings: Any,
) -> dict[str, Any]:
    """A world's settings, seats, features, actions and metrics, and its learner's settings."""
    asked = {"world": table_of(world, world_settings), "learner": table_of(learner)}
    tree = layered(read_config(config), typed(layered(settings or {}, asked)))
    if "name" not in tree.get("learner", {}):  # the world as `eval` has it, and not as `train`
        tree = layered(tree, {"learner.name": world_from(tree).usual().learner})
    plan = Plan.resolve(tree)
    roles = {
        role.name: {
            "seats": [n for n, place in enumerate(plan.world.places()) if place.role == role],
            "features": [feature._asdict() for feature in role.features],
            "actions": list(role.actions),
            "players": scripted_names(role),
        }
        for role in plan.world.roles().values()
    }
    return {
        "world": plan.world.name,
        "about": _summary(type(plan.world)),
        "settings": settings_table(plan.world),
        "roles": roles,
        "metrics": {metric.name: metric.about for metric in plan.world.metrics},
        "learner": {"name": plan.learner.name, "settings": settings_table(plan.learner)},
    }


def _summary(cls: type) -> str:
    return inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]


def settings_table(settings: Settings) -> dict[str, dict[str, Any]]:
    values = settings.model_dump(mode="json")
    about = {  # a class that changes only a default does not repeat the description
        name: field.description
        for kind in reversed(type(settings).__mro__)
        for name, field in getattr(kind, "model_fields", {}).items()
        if field.description
    }
    return {
        name: {"value": value, "about": " ".join(about.get(name, "").split())}
        for name, value in values.items()
    }
