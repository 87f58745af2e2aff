"""What a visit may be asked for: the server decides much that the simulator leaves to settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sandlot.core.world import LONGEST_EPISODE
from sandlot.errors import SandlotError
from sandlot.evaluation.evaluation import Match, arrange_match
from sandlot.files.whole import PathLike
from sandlot.runs.plan import Tree, layered, read_config
from sandlot.runs.run import SETTINGS, load

FULL_TEAM = 11
_OPPONENTS = "the opponents are whoever else joins it"
_IDLE = {
    "vs": _OPPONENTS,
    "world.sight": "players use fullstate if the server sends it, and otherwise what they see",
    "world.visible_angle": "start the server with server::visible_angle instead",
    "world.player_types": "the server has its own",
    "world.dropped_commands": "every command is sent",
    "world.half_seconds": "start the server with server::half_time instead",
}
_IDLE_IN_SOCCER = {"world.time_limit": "its referee ends the match"}
_REWARDS = ("world.reward", "world.matrix", "world.progress_reward", "world.imitation_reward")
_OWN_OPTIONS = ("seed", "role", "vs", "seats", "config", "settings")


def arrange_visit(
    world: str, player: PathLike, learn: bool, options: Mapping[str, Any]
) -> tuple[Match, set[str]]:
    """The match as the client plays it, and the names of the settings that the user gave."""
    match = arrange_match(world, player, **options)
    given = _given(match, arrange_match(world, player), options)
    idle = _IDLE | (_IDLE_IN_SOCCER if world == "soccer" else {})
    places = match.world.places()
    own_side = next(it.side for it in places if it.role.name == match.setup.role)
    idle |= {f"seats.{n}": _OPPONENTS for n, it in enumerate(places) if it.side != own_side}
    if learn and Path(match.player, SETTINGS).exists():
        own = _dotted({"learner": load(match.player).plan.tree()["learner"]})
        for name, value in _in_file(options).items():
            if name.startswith("learner.") and value != own.get(name):
                raise SandlotError(f"{name} has no effect here: --learn keeps the run's learner.")
    if not learn:
        idle |= dict.fromkeys(_REWARDS, "without --learn, nothing reads the rewards")
        if "best-paid" in (match.player, *match.setup.seats.values()):
            del idle["world.matrix"]
    for name in sorted(given & idle.keys()):
        raise SandlotError(f"{name} has no effect on a server: {idle[name]}.")
    # The server decides when a match ends. Whatever it shows is kept as beliefs.
    changes = {"time_limit": LONGEST_EPISODE} if world == "soccer" else {}
    return match._replace(world=match.world.changed({"sight": "limited", **changes})), given


def arrange_team(player: PathLike) -> Match:
    """A full side for a match of the league."""
    return arrange_visit("soccer", player, False, {"team_size": FULL_TEAM})[0]


def _given(match: Match, usual: Match, options: Mapping[str, Any]) -> set[str]:
    """A file gives only what it changes."""
    of_world = {key: value for key, value in options.items() if key not in _OWN_OPTIONS}
    asked = {"world": of_world, "vs": options.get("vs"), "seats": options.get("seats")}
    given = set(_dotted(layered(options.get("settings") or {}, asked)))
    now, before = (
        _dotted({**it.setup.model_dump(), "world": it.world.model_dump()}) for it in (match, usual)
    )
    return given | {name for name in _in_file(options) if now.get(name) != before.get(name)}


def _in_file(options: Mapping[str, Any]) -> dict[str, Any]:
    """A run's own file lists every setting, so none of them is the user's wish."""
    config = options.get("config")
    is_the_users = config is not None and Path(config).name != SETTINGS
    return _dotted(layered(read_config(config))) if is_the_users else {}


def _dotted(tree: Tree) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        is_table = isinstance(value, dict)
        flat |= {f"{key}.{name}": it for name, it in value.items()} if is_table else {key: value}
    return flat
