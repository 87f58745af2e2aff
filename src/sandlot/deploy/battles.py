"""`battle`: a contest in the real engine of a world."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sandlot.errors import SandlotError
from sandlot.files.whole import PathLike
from sandlot.runtime.pacing import Watcher, unwatched

if TYPE_CHECKING:
    from sandlot.deploy.rcssserver.series import Series
    from sandlot.deploy.robocode.battles import Battle


def battle(
    robot: PathLike,
    vs: PathLike | Sequence[PathLike],
    *,
    world: str = "tanks",
    rounds: int | None = None,
    battles: int | None = None,
    team_size: int | None = None,
    robocode: PathLike | None = None,
    matches: int | None = None,
    server: PathLike | None = None,
    out: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    watcher: Watcher = unwatched,
) -> "Battle | Series":
    """In tanks, each side is a sample's name, a run, a jar, or `file.jar:package.Robot`.

    By default it is one battle of 100 rounds. With `battles` (10) or several opponents, the result
    is a `Ladder` of so many battles of 35 rounds against each.
    Samples and runs fight in teams of `team_size`: by default, the largest that either side has.
    If a robot crashes, is disabled for misbehaving or cannot be loaded, there is no result.

    In soccer, each side is a player or a team's `start.sh`, and the result is a `Series` of
    `matches` (10) on the rcssserver at `server`, with its `settings`. The logs are kept in `out`.
    """
    options: dict[str, dict[str, Any]] = {
        "tanks": {
            "rounds": rounds,
            "battles": battles,
            "team_size": team_size,
            "robocode": robocode,
        },
        "soccer": {"matches": matches, "server": server, "out": out, "settings": settings or None},
    }
    if world not in options:
        raise SandlotError(f"A battle is of tanks or soccer, not {world}.")
    for other, given in options.items():
        for name in (name for name, it in given.items() if it is not None and other != world):
            option = "set" if name == "settings" else name.replace("_", "-")
            raise SandlotError(f"--{option} is for --world {other}.")
    opponents: list[Any] = list(vs) if isinstance(vs, list | tuple) else [vs]
    if world == "tanks":
        from sandlot.deploy.robocode.battles import fight_battles

        return fight_battles(robot, opponents, **options[world], watcher=watcher)
    if len(opponents) != 1:
        raise SandlotError("A series of matches is against one team.")
    from sandlot.deploy.rcssserver.series import play_series

    return play_series(robot, opponents[0], **options[world], watcher=watcher)
