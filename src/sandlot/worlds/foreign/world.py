"""`pettingzoo:MODULE`: its settings, which are the environment's keywords, and its roles."""

import json
import re
import sys
from functools import cache, lru_cache
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar

from pydantic import ConfigDict, Field, model_validator

from sandlot.core.role import Role
from sandlot.core.scene import Backdrop, Shape, disc, picture
from sandlot.core.world import LONGEST_EPISODE, Metric, Place, World
from sandlot.errors import SandlotError
from sandlot.files.own_code import look_up, module_and_attribute
from sandlot.worlds.foreign.messages import Maker
from sandlot.worlds.foreign.rules import ForeignRules, RemoteGame
from sandlot.worlds.foreign.spaces import AgentSpaces, ForeignCodec

_NETWORKS = {"hidden": (64, 64), "gamma": 0.95}


class ForeignWorld(World):
    """A PettingZoo parallel environment. Any other setting is a keyword of its `parallel_env`."""

    model_config = ConfigDict(extra="allow")
    module: ClassVar[str]
    folder: ClassVar[str]

    metrics = (Metric("return", "An agent's rewards in an episode"),)
    plays_to_the_limit, measured_at_the_end, has_encounters = True, False, False
    is_compiled, most_games = False, 128
    default_learner, default_ticks, default_episodes = "ppo", 1_000_000, 200
    learner_defaults = MappingProxyType(
        {
            "ppo": {
                **_NETWORKS,
                "hidden": (128, 128),
                "batch": 8192,
                "epochs": 4,
                "learning_rate": 3e-3,
                "trace_decay": 0.8,
            },
            "vdn": _NETWORKS,
            "qmix": _NETWORKS,
        }
    )

    time_limit: int = Field(10_000, ge=1, le=LONGEST_EPISODE)
    """Steps after which an episode is cut short, if the environment has not ended it."""

    @model_validator(mode="after")
    def _can_be_saved(self) -> "ForeignWorld":
        for name, value in (self.model_extra or {}).items():
            try:
                json.dumps(value)
            except TypeError:
                raise ValueError(
                    f"world.{name} must be a number, a text or a list, so that a run can keep it."
                ) from None
        return self

    def places(self) -> tuple[Place, ...]:
        return _described(self.module, self.folder, json.dumps(self.model_extra))[0]

    def script_names(self) -> set[str]:
        return set()

    def new_rules(self) -> ForeignRules:
        maker = Maker(self.module, self.folder, dict(self.model_extra or {}))
        return ForeignRules(maker, [place.role for place in self.places()])

    def codec(self, seat: int) -> ForeignCodec:
        places, agents = _described(self.module, self.folder, json.dumps(self.model_extra))
        return ForeignCodec(places[seat].role, agents[seat])

    def backdrop(self) -> Backdrop:
        return Backdrop(0j, 1 + 1j, "#ffffff", [], ticks_a_second=10)

    def figures(self, rules: ForeignRules) -> list[Shape]:
        """Its own picture. One that draws none gets a disc for each agent, to click on."""
        if jpeg := rules.picture():
            return [picture(0j, 1 + 1j, jpeg)]
        count = len(self.places())
        return [
            disc((n + 0.5) / count + 0.5j, 0.3 / (count + 2), "#3d8bfd", n) for n in range(count)
        ]


def foreign_class(name: str) -> type[World]:
    look_up(name)
    module, _ = module_and_attribute(name)
    file = Path(str(sys.modules[module].__file__))
    depth = module.count(".") + (file.name == "__init__.py")
    return _class_for(name, module, str(file.resolve().parents[depth]))


@cache
def _class_for(name: str, module: str, folder: str) -> type[World]:
    kind: Any = type(
        name, (ForeignWorld,), {"__module__": __name__, "__doc__": ForeignWorld.__doc__}
    )
    kind.name, kind.module, kind.folder = name, module, folder
    return kind  # type: ignore[no-any-return]


@lru_cache(64)
def _described(
    module: str, folder: str, keywords: str
) -> tuple[tuple[Place, ...], list[AgentSpaces]]:
    """Agents share a role if their spaces are the same, and their names but for a number."""
    agents = RemoteGame(Maker(module, folder, json.loads(keywords))).ask("describe")
    if not agents:
        raise SandlotError(f"pettingzoo:{module} has no possible_agents.")
    kinds: list[tuple[str, AgentSpaces]] = []
    roles: list[Role] = []
    places = []
    for agent, own in agents.items():
        kind = re.sub(r"[\W_]*\d+$", "", agent) or "agent"
        if (kind, own) not in kinds:
            kinds.append((kind, own))
            roles.append(own.role(agent if any(it.name == kind for it in roles) else kind))
        side = kinds.index((kind, own))
        places.append(Place(agent, roles[side], side))
    if len(places) == 2:  # they may be rivals, whatever their roles
        places[1] = places[1]._replace(side=1)
    return tuple(places), list(agents.values())
