"""Every world, learner and study, by name. Each is imported when it is first asked for."""

from pkgutil import resolve_name
from typing import cast

from sandlot.core.errors import unknown
from sandlot.core.player import Learner
from sandlot.core.world import World

WORLDS = {
    "keepaway": "sandlot.worlds.keepaway.world:Keepaway",
    "corridor": "sandlot.worlds.corridor.world:Corridor",
    "intersection": "sandlot.worlds.intersection.world:Intersection",
    "tanks": "sandlot.worlds.tanks.world:Tanks",
    "soccer": "sandlot.worlds.soccer.world:Soccer",
}
LEARNERS = {
    "q": "sandlot.learners.q_table:QLearning",
    "meta": "sandlot.learners.meta:MetaStrategy",
    "sarsa": "sandlot.learners.sarsa:Sarsa",
    "q-net": "sandlot.learners.q_networks.learners:QNetwork",
    "autoencoder": "sandlot.learners.q_networks.learners:Autoencoder",
    "ppo": "sandlot.learners.ppo.learner:PPO",
}
STUDIES = {
    "keepaway": "sandlot.studies.keepaway:STUDY",
    "corridor-strategies": "sandlot.studies.corridor_strategies:STUDY",
    "corridor-adaptation": "sandlot.studies.corridor_adaptation:STUDY",
    "social-laws": "sandlot.studies.social_laws:STUDY",
    "robocode": "sandlot.studies.robocode:STUDY",
    "uaisoccer": "sandlot.studies.uaisoccer:STUDY",
}


def world_class(name: str) -> type[World]:
    if name not in WORLDS:
        raise unknown("world", name, WORLDS)
    return cast("type[World]", resolve_name(WORLDS[name]))


def learner_class(name: str) -> type[Learner]:
    if name not in LEARNERS:
        raise unknown("learner", name, LEARNERS)
    return cast("type[Learner]", resolve_name(LEARNERS[name]))
