"""What to train or play: defaults, then a file, then single settings, resolved and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeAlias

from pydantic import Field, model_validator

from sandlot.core.errors import SandlotError, unknown
from sandlot.core.game import FOREVER, LARGEST_SEED
from sandlot.core.player import Learner
from sandlot.core.settings import Settings
from sandlot.core.world import World
from sandlot.lab.catalogue import learner_class, world_class
from sandlot.lab.files import PathLike, read_toml
from sandlot.lab.own_code import Nameable, named

FORMAT = 1
"""The version of the run folder's layout."""

Tree: TypeAlias = dict[str, Any]
"""Settings as `run.toml` nests them."""

_TABLES = ("world", "learner", "seats", "versions")
_MOST_OPPONENTS = 64


class Terms(Settings):
    """The settings that belong to neither the world nor the learner."""

    seed: int = Field(0, ge=0, le=LARGEST_SEED)
    ticks: int | None = Field(None, ge=1, le=FOREVER)
    """Begin no episode after this many ticks."""
    episodes: int | None = Field(None, ge=1, le=FOREVER)
    role: str | None = None
    """Whose seats the player fills. The default is the world's first role."""
    vs: tuple[str, ...] = Field((), max_length=_MOST_OPPONENTS)
    """Who fills the opposing seats. Of several, each episode draws one."""
    copy_episodes: int = Field(500, ge=1, le=FOREVER)
    """Episodes between the copies of the learner that an opponent named `self` is drawn from."""
    seats: dict[int, str] = {}  # noqa: RUF012
    """Who fills single seats, whatever `role` and `vs` say."""
    init: str | None = None
    """A run whose policy training starts from."""

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        if self.ticks and self.episodes:
            raise ValueError("Give ticks or episodes, not both.")
        return self


@dataclass(frozen=True)
class Plan:
    world: World
    learner: Learner
    terms: Terms

    @classmethod
    def resolve(cls, tree: Tree) -> Self:
        """Fill in what `tree` leaves to the defaults."""
        _refuse_misplaced(tree)
        world = world_from(tree)
        given = dict(tree.get("learner", {}))
        name = str(given.pop("name", world.default_learner))
        terms, suited = terms_from(tree, world), dict(world.learner_defaults.get(name, {}))
        usual_ticks = suited.pop("ticks", world.default_ticks)
        if not (terms.ticks or terms.episodes):
            terms = terms.changed({"ticks": usual_ticks})
        episodes = terms.episodes or (terms.ticks or 0) // world.longest_episode()
        shares = world.learner_schedules.get(name, {})
        schedule = {key: min(int(share * episodes), 2**40) for key, share in shares.items()}
        learner = learner_class(name).parse({**suited, **schedule, **given}, "learner.")
        return cls(world, learner, terms)

    def tree(self) -> Tree:
        return {
            **self.terms.model_dump(mode="json", exclude_none=True),
            "world": {"name": self.world.name, **self.world.model_dump(mode="json")},
            "learner": {
                "name": self.learner.name,
                **self.learner.model_dump(mode="json", exclude_none=True),
            },
        }


def _refuse_misplaced(tree: Tree) -> None:
    """A learner's setting, given as the run's or the world's, gets its own suggestion."""
    world = tree.get("world", {})
    if "name" not in world:
        return
    kind = world_class(str(world["name"]))
    learner = learner_class(str(tree.get("learner", {}).get("name", kind.default_learner)))
    for key in sorted({*tree, *world} - {*Terms.model_fields, *kind.model_fields}):
        if key in learner.model_fields:
            raise SandlotError(f"{key} is a setting of the learner. Did you mean 'learner.{key}'?")


def world_from(tree: Tree) -> World:
    given = dict(tree.get("world", {}))
    if "name" not in given:
        raise SandlotError('No world is named. Write world.name = "keepaway", for example.')
    return world_class(str(given.pop("name"))).parse(given, "world.")


def terms_from(tree: Tree, world: World) -> Terms:
    given = {key: value for key, value in tree.items() if key not in ("world", "learner")}
    for key in given:
        if key not in Terms.model_fields:
            inner = [f"world.{name}" for name in type(world).model_fields]
            raise unknown("setting", key, [*Terms.model_fields, *inner, "world", "learner"])
    if isinstance(given.get("vs"), str):
        given["vs"] = [given["vs"]]
    terms, roles = Terms.parse(given), world.roles()
    role = terms.role or next(iter(roles))
    if role not in roles:
        raise unknown("role", role, roles)
    if terms.vs and len({place.side for place in world.places()}) == 1:
        raise SandlotError(f"{world.name} has no opposing seats for --vs. Fill one with --seat.")
    opponents = terms.vs or ((world.default_opponent,) if world.default_opponent else ())
    return terms.changed({"role": role, "vs": opponents})


def read_config(path: PathLike | None) -> Tree:
    """The settings in a TOML file, such as a run's `run.toml`."""
    if path is None:
        return {}
    tree = read_toml(Path(path))
    version = tree.pop("format", FORMAT)
    if version != FORMAT:
        raise SandlotError(
            f"{path} has format {version!r}, and this Sandlot reads format {FORMAT}. "
            "If a later Sandlot wrote it, upgrade."
        )
    tree.pop("versions", None)
    return tree


def layered(*layers: Mapping[str, Any]) -> Tree:
    """Merge nested or dotted settings, the later over the earlier. None leaves a setting alone."""
    tree: Tree = {}
    for layer in layers:
        given = {key: value for key, value in layer.items() if value is not None}
        if given.keys() & {"ticks", "episodes"}:  # a budget replaces one of either kind
            tree.pop("ticks", None)
            tree.pop("episodes", None)
        for key, value in given.items():
            table, dot, name = key.partition(".")
            if table not in _TABLES:
                tree[key] = value
            elif dot or isinstance(value, Mapping):
                _merge_table(tree.setdefault(table, {}), table, {name: value} if dot else value)
            else:
                raise SandlotError(f"{table} is a table: write {table}.NAME=VALUE, or [{table}].")
    return tree


def _merge_table(table: Tree, title: str, changes: Mapping[Any, Any]) -> None:
    name = changes.get("name")
    if name is not None and table.get("name", name) != name:
        raise SandlotError(f"Settings for two {title}s were given: {table['name']} and {name}.")
    table.update({str(key): value for key, value in changes.items() if value is not None})


def player_names(players: Nameable | Sequence[Nameable] | None) -> list[str] | None:
    if players is None:
        return None
    several = type(players) in (list, tuple)
    return [named(player) for player in (players if several else [players])] or None
