"""What to train or play: defaults, then a file, then single settings, resolved and checked."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeAlias

from pydantic import Field, ValidationError, model_validator

from sandlot.core.player import Learner, Team
from sandlot.core.settings import Settings, idle_if
from sandlot.core.world import Readers, World
from sandlot.errors import SandlotError, unknown
from sandlot.files.own_code import Nameable, is_own, named
from sandlot.files.whole import PathLike, read_toml
from sandlot.runs.catalogue import learner_class, world_class
from sandlot.runs.formats import FORMAT
from sandlot.runs.sources import LEAGUE, SELF, scripted_names
from sandlot.runs.variants import MOST_VARIANTS, Variant
from sandlot.runtime.game import FOREVER, LARGEST_SEED

Tree: TypeAlias = dict[str, Any]
"""Settings as `run.toml` nests them."""

VERSIONED = ("sandlot", "numpy", "numba", "python")
_TABLES = ("world", "learner", "seats")
_MOST_OPPONENTS = 64


class RunSetup(Settings):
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
    """Episodes between the copies of the learner that `self` and `league` draw from."""
    league_copies: int = Field(16, ge=1, le=_MOST_OPPONENTS)
    """How many copies of the learner a league keeps."""
    seats: dict[int, str] = {}  # noqa: RUF012
    """Who fills single seats, whatever `role` and `vs` say."""
    init: str | None = None
    """A run whose policy training starts from."""
    variants: tuple[Variant, ...] = Field((), max_length=MOST_VARIANTS)
    """A deep learner's episodes are shared evenly among these, in place of the run's own set-up."""

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        if self.ticks and self.episodes:
            raise ValueError("Give ticks or episodes, not both.")
        return self

    def others(self) -> list[str]:
        """Everyone who is named for a seat."""
        return [*self.vs, *self.seats.values()]

    def lineups(self, world: World) -> list[list[str | None]]:
        """For each opponent, the name in each seat. None is the player in question."""
        places = world.places()
        for seat in self.seats:
            if not 0 <= seat < len(places):
                last = len(places) - 1
                raise SandlotError(f"There is no seat {seat}. Seats run from 0 to {last}.")
        opposing = self.opposing_seats(world)
        return [
            [self.seats.get(n, opponent if n in opposing else None) for n in range(len(places))]
            for opponent in self.vs or [None]
        ]

    def own_seats(self, world: World) -> list[int]:
        seats = [seat for seat, name in enumerate(self.lineups(world)[0]) if name is None]
        if not seats:
            raise SandlotError(
                f"--seat has filled every {self.role}'s seat. Leave one for the player."
            )
        return seats

    def first_members(self, world: World) -> tuple[str, ...]:
        """Of a league that has no copies of the learner: those named, or else every script."""
        role = world.places()[min(self.opposing_seats(world))].role
        return tuple(name for name in self.vs if name != LEAGUE) or tuple(scripted_names(role))

    def faces_own_role(self, world: World) -> bool:
        places = world.places()
        return all(places[seat].role.name == self.role for seat in self.opposing_seats(world))

    def opposing_seats(self, world: World) -> set[int]:
        places = world.places()
        own_side = next(place.side for place in places if place.role.name == self.role)
        return {seat for seat, place in enumerate(places) if place.side != own_side}


@dataclass(frozen=True)
class Plan:
    world: World
    learner: Learner
    setup: RunSetup

    @classmethod
    def resolve(cls, tree: Tree) -> Self:
        """Fill in what `tree` leaves to the defaults."""
        _refuse_misplaced(tree)
        given = dict(tree.get("learner", {}))
        world = world_from(_suited_to_training(tree))
        name = str(given.pop("name", world.usual().learner))
        setup, suited = setup_from(tree, world), dict(world.usual().learner_settings.get(name, {}))
        usual_ticks = suited.pop("ticks", world.usual().ticks)
        if not (setup.ticks or setup.episodes):
            setup = setup.changed({"ticks": usual_ticks})
        episodes = setup.episodes or (setup.ticks or 0) // world.longest_episode()
        shares = world.learner_schedules.get(name, {})
        schedule = {key: min(int(share * episodes), 2**40) for key, share in shares.items()}
        learner = learner_class(name).parse({**suited, **schedule, **given}, "learner.")
        return cls(world, learner, setup)

    def idle_settings(self, readers: Readers = Readers()) -> dict[str, str]:  # noqa: B008
        """Those that can have no effect, by dotted name, each with the reason."""
        world, setup = self.world, self.setup
        seats = setup.own_seats(world)
        team = Team.of(world, seats[0], len(seats))
        has_copies = SELF in setup.vs or LEAGUE in setup.vs
        in_league = LEAGUE in setup.vs and setup.faces_own_role(world)
        tables = {
            "world": world.idle_settings(readers),
            "learner": self.learner.idle_settings(world, team, continued=setup.init is not None),
        }
        return {
            **{f"{table}.{name}": why for table, it in tables.items() for name, why in it.items()},
            **idle_if(not has_copies, f"it is for --vs {SELF} and --vs {LEAGUE}", "copy_episodes"),
            **idle_if(
                not in_league,
                f"it is for --vs {LEAGUE}, against the learner's own role",
                "league_copies",
            ),
        }

    def players(self) -> list[str]:
        """Everyone who is named for a seat, or for advice."""
        in_variants = (name for it in self.setup.variants for name in it.others())
        return [*self.setup.others(), *in_variants, *self.learner.advisors().values()]

    def own_code(self) -> list[str]:
        names = (self.world.name, self.learner.name, *self.learner.own_code(), *self.players())
        return [name for name in names if is_own(name)]

    def with_players(self, renamed: Callable[[str], str]) -> Self:
        """With another name for each of `players`."""
        setup, advisors = self.setup, self.learner.advisors().items()
        seats = {seat: renamed(name) for seat, name in setup.seats.items()}
        variants = [it.with_players(renamed) for it in setup.variants]
        changes = {"vs": list(map(renamed, setup.vs)), "seats": seats, "variants": variants}
        setup = setup.changed(changes)
        learner = self.learner.changed({setting: renamed(name) for setting, name in advisors})
        return replace(self, learner=learner, setup=setup)

    def on_one_core(self) -> Self:
        """For one of many trials: they would queue for a GPU, and give other bits on more cores."""
        given = dict(self.learner)
        changes: Tree = {"threads": 1} if given.get("threads", 1) is None else {}
        changes |= {"device": "cpu"} if given.get("device") == "auto" else {}
        return replace(self, learner=self.learner.changed(changes)) if changes else self

    def tree(self) -> Tree:
        unused = set() if self.setup.variants else {"variants"}
        return {
            **self.setup.model_dump(mode="json", exclude_none=True, exclude=unused),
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
    keys = {*tree, *(() if kind.takes_any_setting() else world)}
    for key in sorted(keys - {*RunSetup.model_fields, *kind.model_fields}):
        if key in learner.model_fields:
            raise SandlotError(f"{key} is a setting of the learner. Did you mean 'learner.{key}'?")


def _suited_to_training(tree: Tree) -> Tree:
    given = tree.get("world", {})
    if "name" not in given:
        return tree
    learner = tree.get("learner", {}).get("name")
    suited = world_class(str(given["name"])).settings_to_train(given, learner)
    return {**tree, "world": suited | given}


def world_from(tree: Tree) -> World:
    given = dict(tree.get("world", {}))
    if "name" not in given:
        raise SandlotError('No world is named. Write world.name = "keepaway", for example.')
    return world_class(str(given.pop("name"))).parse(given, "world.")


def setup_from(tree: Tree, world: World) -> RunSetup:
    given = {key: value for key, value in tree.items() if key not in ("world", "learner")}
    for key in given:
        if key not in RunSetup.model_fields:
            inner = [f"world.{name}" for name in type(world).model_fields]
            raise unknown("setting", key, [*RunSetup.model_fields, *inner, "world", "learner"])
    if isinstance(given.get("vs"), str):
        given["vs"] = [given["vs"]]
    if isinstance(variants := given.get("variants"), list | tuple):
        given["variants"] = [_settled(it, n, world) for n, it in enumerate(variants, 1)]
    setup, roles = RunSetup.parse(given), world.roles()
    if (period := world.usual().copy_episodes) and {SELF, LEAGUE} & set(setup.vs):
        setup = RunSetup.parse({"copy_episodes": period, **given})
    role = setup.role or next(iter(roles))
    if role not in roles:
        raise unknown("role", role, roles)
    if setup.vs and len({place.side for place in world.places()}) == 1:
        raise SandlotError(f"{world.name} has no opposing seats for --vs. Fill one with --seat.")
    opponents = setup.vs or ((world.default_opponent,) if world.default_opponent else ())
    return setup.changed({"role": role, "vs": opponents})


def _settled(variant: Any, number: int, world: World) -> Variant:
    try:
        if not isinstance(variant, Variant | Mapping):
            raise SandlotError('It must be a table, such as {world.size = 25, vs = "random"}.')
        return Variant.parse(dict(variant)).settled(world)
    except SandlotError as error:
        raise SandlotError(f"Variant {number} is at fault. {error}") from None


def read_config(path: PathLike | None) -> Tree:
    """The settings in a TOML file, such as a run's `run.toml`."""
    if path is None:
        return {}
    tree = read_toml(Path(path))
    if not tree:
        raise SandlotError(f"{path} holds no settings.")
    version = tree.pop("format", FORMAT)
    if version not in range(1, FORMAT + 1):
        raise SandlotError(
            f"{path} has format {version!r}, and this Sandlot reads formats 1 to {FORMAT}. "
            "If a later Sandlot wrote it, upgrade."
        )
    for key in set(tree.pop("versions", ())) - set(VERSIONED):
        raise SandlotError(
            f"{path} has {key} under [versions], where it would have no effect. Move it up: to "
            "[world], to [learner], or above every table."
        )
    return tree


def without(tree: Tree, keys: Iterable[str]) -> Tree:
    """`keys` are dotted."""
    gone = set(keys)
    return {
        key: {name: it for name, it in value.items() if f"{key}.{name}" not in gone}
        if key in _TABLES
        else value
        for key, value in tree.items()
        if key not in gone
    }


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


def typed(tree: Tree) -> Tree:
    """For settings that the user has typed or passed: import any code that the learner's name."""
    learner = tree.get("learner", {})
    found = {
        key: named(learner[key]) for key in ("network", "teacher") if _is_nameable(learner.get(key))
    }
    return layered(tree, {"learner": found}) if found else tree


def imported(tree: Tree) -> Tree:
    """For a file that counts as a command, as a sweep's does: import all the code that it names."""
    tables = [it for it in ("world", "learner") if "name" in tree.get(it, {})]
    opponents = tree.get("vs", [])
    players = {
        "vs": [named(str(it)) for it in (opponents if isinstance(opponents, list) else [opponents])]
        or None,
        "seats": {seat: named(str(it)) for seat, it in tree.get("seats", {}).items()},
    }
    names = {it: {**tree[it], "name": named(str(tree[it]["name"]))} for it in tables}
    return typed(with_variants_players(layered(tree | names, players), named))


def with_variants_players(tree: Tree, renamed: Callable[[str], str]) -> Tree:
    """A variant that cannot be read is left for `Plan.resolve` to refuse."""
    with suppress(ValidationError):
        variants = RunSetup.model_validate({"variants": tree.get("variants")}).variants
        changed = (it.with_players(renamed) for it in variants)
        return tree | {
            "variants": [it.model_dump(mode="json", exclude_none=True) for it in changed]
        }
    return tree


def _is_nameable(value: object) -> bool:
    return isinstance(value, str | os.PathLike) or callable(value) or hasattr(value, "choose")


def player_names(players: Nameable | Sequence[Nameable] | None) -> list[str] | None:
    if players is None:
        return None
    several = type(players) in (list, tuple)
    return [named(player) for player in (players if several else [players])] or None
