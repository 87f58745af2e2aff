"""Every world, learner and study, by name. Each is imported when it is first asked for."""

import inspect
from pkgutil import resolve_name
from typing import Any

from sandlot.core.player import Learner
from sandlot.core.world import Metric, World
from sandlot.errors import SandlotError, unknown
from sandlot.files.own_code import PETTINGZOO, is_own, look_up

WORLDS = {
    "keepaway": "sandlot.worlds.keepaway.world:Keepaway",
    "corridor": "sandlot.worlds.corridor.world:Corridor",
    "intersection": "sandlot.worlds.intersection.world:Intersection",
    "tanks": "sandlot.worlds.tanks.world:Tanks",
    "soccer": "sandlot.worlds.soccer.world:Soccer",
}
LEARNERS = {
    "q": "sandlot.learners.classic.q_table:QLearning",
    "meta": "sandlot.learners.classic.meta:MetaStrategy",
    "sarsa": "sandlot.learners.classic.sarsa:Sarsa",
    "q-net": "sandlot.learners.deep.q_networks.settings:QNetwork",
    "autoencoder": "sandlot.learners.deep.q_networks.settings:Autoencoder",
    "ppo": "sandlot.learners.deep.ppo.settings:PPO",
    "vdn": "sandlot.learners.deep.mixing.settings:VDN",
    "qmix": "sandlot.learners.deep.mixing.settings:QMIX",
    "imitate": "sandlot.learners.deep.imitation.settings:Imitation",
    "hindsight": "sandlot.learners.deep.hindsight.settings:Hindsight",
}
STUDIES = {
    "keepaway": "sandlot.experiments.studies.keepaway:STUDY",
    "corridor-strategies": "sandlot.experiments.studies.corridor_strategies:STUDY",
    "corridor-adaptation": "sandlot.experiments.studies.corridor_adaptation:STUDY",
    "social-laws": "sandlot.experiments.studies.social_laws:STUDY",
    "robocode": "sandlot.experiments.studies.robocode:STUDY",
    "uaisoccer": "sandlot.experiments.studies.uaisoccer:STUDY",
}


def world_class(name: str) -> type[World]:
    if name.startswith(PETTINGZOO):
        foreign: type[World] = resolve_name("sandlot.worlds.foreign.world:foreign_class")(name)
        return foreign
    found: type[World] = _class("world", name, WORLDS, World)
    return found


def learner_class(name: str) -> type[Learner]:
    found: type[Learner] = _class("learner", name, LEARNERS, Learner)
    return found


def _class(kind: str, name: str, listed: dict[str, str], base: type) -> Any:
    if name in listed:
        return resolve_name(listed[name])
    if not is_own(name):
        raise unknown(kind, name, listed)
    found = look_up(name)
    if not (inspect.isclass(found) and issubclass(found, base)):
        raise SandlotError(f"{name} is no {kind}: it must derive from sandlot.kit.{base.__name__}.")
    lacking = sorted(getattr(found, "__abstractmethods__", ()))
    if lacking:
        raise SandlotError(f"{name} lacks {', '.join(lacking)}.")
    metrics = getattr(found, "metrics", ())
    if base is World and not (metrics and all(isinstance(it, Metric) for it in metrics)):
        raise SandlotError(f"{name} lacks metrics: a tuple, as in (kit.Metric(...),).")
    return found
