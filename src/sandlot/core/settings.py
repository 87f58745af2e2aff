"""Settings: frozen, checked, and described where they are declared."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from sandlot.errors import SandlotError, unknown

_LONGEST_FILE = 1_000_000


def text_or_file(given: str) -> str:
    """`given` if it has several lines, else the text of the file that it names."""
    if "\n" in given:
        return given.removeprefix("\ufeff")
    try:
        with Path(given).open(encoding="utf-8-sig") as file:
            text = file.read(_LONGEST_FILE + 1)
    except OSError as error:
        raise ValueError(f"cannot read {given}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValueError(f"{given} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > _LONGEST_FILE:
        raise ValueError(f"{given} has over {_LONGEST_FILE:,} characters")
    return text


def idle_if(condition: bool, reason: str, *names: str) -> dict[str, str]:
    """An entry of `idle_settings`."""
    return dict.fromkeys(names, reason) if condition else {}


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """Check `values`, and name the first fault as the user would type it."""
        for key in values:
            if key not in cls.model_fields and not cls.takes_any_setting():
                raise unknown("setting", prefix + key, (prefix + name for name in cls.model_fields))
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Value error, ")
            if not fault["loc"]:
                raise SandlotError(reason) from None
            name = f"{prefix}{fault['loc'][0]}"
            if fault["type"] == "missing":
                raise SandlotError(f"{name} is missing.") from None
            reason = reason.replace("Input should", "it should").rstrip(".")
            reason = reason.replace("a valid tuple", "a list in brackets, such as [1, 2]")
            if isinstance(fault["input"], str) and "\n" in fault["input"]:
                raise SandlotError(f"{name} is at fault: {reason}.") from None
            raise SandlotError(f"{name} cannot be {fault['input']!r}: {reason}.") from None

    @classmethod
    def takes_any_setting(cls) -> bool:
        return cls.model_config["extra"] == "allow"

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_truth_for_number(cls, value: object, info: ValidationInfo) -> object:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
            raise ValueError("it is not a true-or-false setting")
        return value

    @field_validator("*", mode="before")
    @classmethod
    def _take_path_for_text(cls, value: object, info: ValidationInfo) -> object:
        is_text = cls.model_fields[str(info.field_name)].annotation is str
        return os.fspath(value) if is_text and isinstance(value, os.PathLike) else value

    def unlike(self, other: "Settings", prefix: str) -> str:
        """Its values where `other` has different ones, as they would be typed. No files' texts."""
        own, theirs = self.model_dump(mode="json"), other.model_dump(mode="json")
        names = [it for it in own if own[it] != theirs.get(it) and "\n" not in str(own[it])]
        return ", ".join(f"{prefix}{name}={json.dumps(own[name])}" for name in names)

    def changed(self, changes: Mapping[str, Any], prefix: str = "") -> Self:
        return self.parse({**dict(self), **changes}, prefix)


class Named(Settings):
    """A world or a learner. One from outside Sandlot is known by where it is defined."""

    name: ClassVar[str]

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        if not cls.__module__.startswith("sandlot."):
            cls.name = f"{cls.__module__}:{cls.__qualname__}"
