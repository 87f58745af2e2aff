"""The arguments that several commands share."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from sandlot.errors import SandlotError


def _import_all(modules: list[str] | None) -> None:
    for module in modules or []:
        from sandlot.files.own_code import trust

        trust(module)


World = Annotated[
    str,
    Argument(metavar="WORLD", help="See `sandlot list`; or module:Class, or pettingzoo:MODULE."),
]
Player = Annotated[
    str, Argument(metavar="PLAYER", help="A scripted player, a run folder or module:Class.")
]
Learner = Annotated[str | None, Option(help="The default depends on the world.")]
Seed = Annotated[int | None, Option(help="The default is 0.")]
Role = Annotated[str | None, Option(help="Whose seats to fill. The default is the world's first.")]
Vs = Annotated[
    list[str] | None,
    Option(metavar="PLAYER", help="Fills the opposing seats. Repeat it for a mix to draw from."),
]
Seats = Annotated[list[str] | None, Option("--seat", metavar="N=PLAYER", help="Fills one seat.")]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="Settings, such as a run.toml.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="One setting, such as world.keepers=4."),
]
Trust = Annotated[
    list[str] | None,
    Option(metavar="MODULE", callback=_import_all, help="A module or a .py file that a run names."),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def parse_settings(assignments: list[str] | None) -> dict[str, Any]:
    pairs = (_split(text, "--set", "KEY=VALUE") for text in assignments or [])
    settings = {key: _value(text) for key, text in pairs}
    for key, value in settings.items():
        if key.startswith(("learner.name", "vs", "seats.")) and isinstance(value, str):
            from sandlot.files.own_code import named

            settings[key] = named(value)
    return settings


def parse_seats(assignments: list[str] | None) -> dict[int, str]:
    seats = {}
    for text in assignments or []:
        number, player = _split(text, "--seat", "N=PLAYER")
        if not number.isdecimal():
            raise SandlotError(f"--seat takes a seat's number, from 0, and was given {number!r}.")
        seats[int(number)] = player
    return seats


def _split(text: str, option: str, form: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise SandlotError(f"{option} takes {form}, and was given {text!r}.")
    return key.strip(), value.strip()


def _value(text: str) -> Any:
    """As TOML would read it, though a word needs no quotes."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text
