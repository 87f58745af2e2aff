"""Reads a recording of rcssserver: a JSON line of header, then one for each cycle."""

import gzip
import zlib
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sandlot.core.errors import SandlotError

BallState = tuple[float, float, float, float]
PlayerState = Annotated[list[float], Field(min_length=9, max_length=9)]
Order = (
    tuple[Literal["turn", "tackle", "catch"], float]
    | tuple[Literal["dash", "kick", "move"], float, float]
    | tuple[Literal["dash"], float]
    | tuple[Literal["dash_legs"], float, float, float, float]
)
Line = TypeVar("Line", bound=BaseModel)


class Header(BaseModel):
    engine: str = Field(pattern="^rcssserver")
    params: dict[str, float | str]
    referee: bool
    players: list[Annotated[str, Field(pattern=r"^[lr]\d+$")]] = Field(max_length=22)
    goalies: list[str] = []


class Changes(BaseModel):
    """What the trainer set before a cycle. Any other key is a player's name."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)
    __pydantic_extra__: dict[str, tuple[float, float, float, float, float]]

    ball: BallState | None = None
    recover: bool = False
    mode: str | None = None


class Frame(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    set: Changes = Changes()
    cmd: dict[str, Order] = {}
    t: int = Field(ge=0, le=2**31)
    mode: str
    ball: BallState
    p: list[PlayerState]
    score: tuple[int, int] = (0, 0)
    ref: list[str] = []


class Recording(NamedTuple):
    path: Path
    header: Header
    frames: list[Frame]
    """The first is the starting state."""


def read_recording(path: Path) -> Recording:
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            lines = [(number, text) for number, text in enumerate(file, 1) if text.strip()]
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeDecodeError):
        raise SandlotError(f"{path} is damaged: it is not UTF-8 text, plain or in a .gz.") from None
    except OSError as error:
        raise SandlotError(f"Cannot read {path}: {error.strerror}.") from None
    if len(lines) < 3:
        raise SandlotError(f"{path} is not a recording: that has a header, a start and a cycle.")
    header = _parse(Header, path, *lines[0])
    frames = [_parse(Frame, path, *line) for line in lines[1:]]
    for (number, _), frame in zip(lines[1:], frames):
        named = {*frame.cmd, *(frame.set.model_extra or {})}
        if len(frame.p) != len(header.players) or not named <= set(header.players):
            raise SandlotError(
                f"{path}, line {number}, is damaged: its players are not the header's."
            )
    return Recording(path, header, frames)


def _parse(kind: type[Line], path: Path, number: int, text: str) -> Line:
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(part) for part in fault["loc"][:2])
        reason = "it is not whole JSON" if not place else f"{place}: {fault['msg']}"
        raise SandlotError(
            f"{path}, line {number}, is damaged or not from rcssserver ({reason})."
        ) from None
