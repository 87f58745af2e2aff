"""Refuses a setting that the user has changed, and that can have no effect."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sandlot.core.player import Player
from sandlot.core.settings import idle_if
from sandlot.core.world import Readers, World
from sandlot.errors import SandlotError
from sandlot.files.whole import PathLike, read_toml
from sandlot.runs.plan import Plan, RunSetup, Tree, layered, read_config, without, world_from


def readers_among(players: Iterable[Player]) -> Readers:
    players = list(players)
    outside = any(it.is_outside for it in players)
    return Readers(
        features=outside or any(it.reads_features for it in players),
        states=outside or any(it.reads_state for it in players),
        scripts=[it.script for it in players if it.script is not None],
        only_scripts=all(it.script is not None for it in players),
    )


def inherited_from(config: PathLike | None) -> Tree:
    """What a run's own `run.toml` brings: these settings are not the user's changes."""
    version = None if config is None else read_toml(Path(config)).get("format")
    if version is None:
        return {}
    tree = layered(read_config(config))
    if version == 1:  # it lists every setting, and later ones only those with an effect
        return tree
    try:
        return without(tree, Plan.resolve(tree).idle_settings())
    except SandlotError:  # only a part of one
        return {}


def idle_in_training(tree: Tree, inherited: Tree, players: Sequence[Player]) -> dict[str, str]:
    """The reasons, by dotted name."""
    plan = Plan.resolve(tree)
    idle = plan.idle_settings(readers_among(players))
    usual = Plan.resolve(_reverted(tree, inherited, idle))
    return _changed(idle, plan.tree(), usual.tree()) | idle_opponents(plan.world, plan.setup)


def idle_in_play(world: World, inherited: Tree, players: Sequence[Player]) -> dict[str, str]:
    reasons = world.idle_settings(readers_among(players))
    idle = {f"world.{name}": reason for name, reason in reasons.items()}
    tree = {"world": {"name": world.name, **world.model_dump()}}
    usual = world_from(_reverted(tree, inherited, idle)) if idle else world
    return _changed(idle, tree, {"world": usual.model_dump()})


def idle_opponents(world: World, setup: RunSetup) -> dict[str, str]:
    chosen = setup.vs not in ((), (world.default_opponent,))
    unseated = chosen and setup.opposing_seats(world) <= setup.seats.keys()
    return idle_if(unseated, "--seat has filled every opposing seat", "--vs")


def refuse(idle: Mapping[str, str]) -> None:
    for key, reason in idle.items():
        raise SandlotError(f"{key} would have no effect: {reason}.")


def _reverted(tree: Tree, inherited: Tree, keys: Iterable[str]) -> Tree:
    return layered(without(tree, keys), {key: _at(inherited, key) for key in keys})


def _changed(idle: Mapping[str, str], tree: Tree, usual: Tree) -> dict[str, str]:
    return {key: reason for key, reason in idle.items() if _at(tree, key) != _at(usual, key)}


def _at(tree: Tree, key: str) -> Any:
    table, dot, name = key.partition(".")
    return tree.get(table, {}).get(name) if dot else tree.get(key)
