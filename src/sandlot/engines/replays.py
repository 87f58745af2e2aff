"""What replaying any engine's recording begins and ends with: its lines, and the result."""

import gzip
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError

from sandlot.errors import SandlotError

Lines: TypeAlias = list[tuple[int, str]]
"""Those that are not blank, with their numbers."""
Line = TypeVar("Line", bound=BaseModel)


class Described(BaseModel, extra="forbid", allow_inf_nan=False):
    """A header. A key that is not known might be a setting, so it is not passed over."""

    format: Literal[1] = 1
    scenario: str | None = None
    about: str | None = None


@dataclass(frozen=True)
class Mismatch:
    unit: str
    """What the engine calls a tick."""
    tick: int
    field: str
    recorded: object
    simulated: object
    running_free: bool

    def __str__(self) -> str:
        how = "running free" if self.running_free else "in one step"
        return (
            f"{self.unit} {self.tick}, {self.field}: recorded {self.recorded}, "
            f"simulated {self.simulated} {how}"
        )


@dataclass(frozen=True)
class Replay:
    recording: str
    ticks: int
    step_error: float | None
    """The largest, up to any mismatch, when each step starts from the recorded state."""
    free_error: float
    mismatch: Mismatch | None

    @property
    def passed(self) -> bool:
        return self.mismatch is None


def read_lines(path: Path) -> Lines:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            lines = [(number, text) for number, text in enumerate(file, 1) if text.strip()]
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise SandlotError(f"{path} is damaged: it is not a whole .gz file.") from None
    except UnicodeDecodeError:
        raise SandlotError(f"{path} is damaged: it is not UTF-8 text.") from None
    except OSError as error:
        raise SandlotError(f"Cannot read {path}: {error.strerror}.") from None
    if len(lines) < 3:
        raise SandlotError(f"{path} is not a recording: that has a header, and two lines or more.")
    return lines


def check_fields(path: Path, line: BaseModel, *keys: str) -> None:
    """A recording may list the order of its values, but has no say in it."""
    for key in keys:
        if getattr(line, key) != (order := type(line).model_fields[key].default):
            raise SandlotError(f"{path} cannot be replayed: {key} must be {', '.join(order)}.")


def parse_line(kind: type[Line], path: Path, number: int, text: str) -> Line:
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "extra_forbidden":
            raise SandlotError(
                f"{path}, line {number}, has the key {fault['loc'][-1]!r}, "
                "which Sandlot does not know."
            ) from None
        place = ".".join(str(part) for part in fault["loc"][:2])
        of_a_union = any("[" in str(part) for part in fault["loc"])
        said = "it has none of the forms allowed" if of_a_union else fault["msg"]
        reason = f"{place}: {said}" if place else "it is not whole JSON"
        raise SandlotError(
            f"{path}, line {number}, is damaged or not a recording ({reason})."
        ) from None
