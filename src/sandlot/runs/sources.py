"""What a player's name stands for. This is the one place that decides it."""

from enum import Enum, auto
from pathlib import Path

from sandlot.core.role import Role
from sandlot.core.world import World
from sandlot.errors import SandlotError
from sandlot.files.own_code import is_own
from sandlot.files.whole import PathLike
from sandlot.runs.catalogue import LEARNERS

SELF = "self"
"""As an opponent: the player in question, or in training an earlier copy of it."""
LEAGUE = "league"
"""As an opponent in training: the others that are named, and copies from the whole run."""
BEST = "best"
"""The trained player that Sandlot ships for a world, unless the user has a folder of that name."""
SHIPPED = Path(__file__).with_name("shipped")


class Source(Enum):
    SCRIPT = auto()
    LEARNER = auto()
    """The learner of a run: a side that learns beside it, or an earlier copy."""
    CODE = auto()
    TABLE = auto()
    RUN = auto()
    UNKNOWN = auto()

    @property
    def is_stored(self) -> bool:
        return self in (Source.TABLE, Source.RUN)


def source_of(name: str, world: World, learner: str | None = None) -> Source:
    """Give the `learner` for a name in its line-up. A path such as ./hold is never a script."""
    if name == "random" or name in world.script_names():
        return Source.SCRIPT
    if learner is not None and name in (SELF, LEAGUE, learner, *LEARNERS):
        return Source.LEARNER
    if is_own(name):
        return Source.CODE
    if Path(name).is_file():
        return Source.TABLE
    if name and (located(name, world.name).exists() or Path(name).name != name):
        return Source.RUN
    return Source.UNKNOWN


def located(name: PathLike, world: str | None = None) -> Path:
    """Where a stored player is."""
    found = [it for it in _shipped_as(name) if str(name) != BEST or world in (None, it.parent.name)]
    if len(found) > 1:
        names = " or ".join(f"{it.parent.name}/{BEST}" for it in found)
        raise SandlotError(f"Several worlds have a {BEST}. Write {names}.")
    return found[0] if found else Path(name)


def is_shipped(name: PathLike) -> bool:
    return bool(_shipped_as(name)) or Path(name).is_relative_to(SHIPPED)


def _shipped_as(name: PathLike) -> list[Path]:
    folders = [] if Path(name).exists() else sorted(SHIPPED.glob(f"*/{BEST}"))
    return [it for it in folders if str(name) in (BEST, f"{it.parent.name}/{BEST}")]


def refuse_if_shipped(name: PathLike) -> None:
    if is_shipped(name):
        raise SandlotError(
            f"{BEST} is shipped as a policy alone, with no record of its training. "
            f"`--init {BEST}` trains on from it, and `--recipe {BEST}` makes it again."
        )


def scripted_names(role: Role) -> list[str]:
    return ["random", *role.scripts]


def brief(name: str, world: World) -> str:
    """Results are passed around, so they name a folder and not its whole path."""
    if not source_of(name, world).is_stored:
        return name
    last = Path(name).resolve().name
    return f"./{last}" if source_of(last, world) == Source.SCRIPT else last
