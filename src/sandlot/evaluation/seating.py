"""Puts named players in a world's seats."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from sandlot.core.player import Player, Team
from sandlot.core.world import World
from sandlot.errors import SandlotError, unknown
from sandlot.files.own_code import own_player
from sandlot.runs.blackboards import table_player
from sandlot.runs.plan import RunSetup
from sandlot.runs.run import load
from sandlot.runs.sources import Source, scripted_names, source_of
from sandlot.runtime.random_player import RANDOM

Recruit: TypeAlias = Callable[[str | None, list[int]], tuple[Player, list[int]]]
"""From a name and its seats to a player and its member for each. None is the player in question."""


class Seating(NamedTuple):
    players: list[Player]
    names: list[str | None]
    lineups: list[list[tuple[int, int]]]
    own_seats: list[int]
    """Those of the player in question."""


def seat_players(world: World, setup: RunSetup, recruit: Recruit) -> Seating:
    places, arrangements, own_seats = world.places(), setup.lineups(world), setup.own_seats(world)
    seats_by_name: dict[tuple[str | None, str], set[int]] = {}
    for names in arrangements:
        for seat, name in enumerate(names):
            seats_by_name.setdefault((name, places[seat].role.name), set()).add(seat)
    players: list[Player] = []
    occupants: dict[tuple[str | None, int], tuple[int, int]] = {}
    for (name, _), seats in seats_by_name.items():
        player, members = recruit(name, sorted(seats))
        for seat, member in zip(sorted(seats), members):
            occupants[name, seat] = (len(players), member)
        players.append(player)
    lineups = [[occupants[name, seat] for seat, name in enumerate(names)] for names in arrangements]
    return Seating(players, [name for name, _ in seats_by_name], lineups, own_seats)


def fixed_player(world: World, name: str, seats: Sequence[int]) -> tuple[Player, list[int]]:
    """A scripted player, a run, a table in a file or the user's own, for `seats` of one role."""
    role = world.places()[seats[0]].role
    if name == "random":
        return RANDOM, [0] * len(seats)
    if name in role.scripts:
        return Player(script=int(role.scripts[name])), [0] * len(seats)
    match source_of(name, world):
        case Source.CODE:
            return own_player(name, Team.of(world, seats[0], len(seats))), list(range(len(seats)))
        case Source.TABLE:
            return table_player(name, Team.of(world, seats[0], len(seats))), [0] * len(seats)
        case Source.RUN:
            return load(name, world.name).player(world, seats)
    error = unknown(f"run folder or scripted {role.name}", name, scripted_names(role))
    raise SandlotError(f"{error}{world.hint_for(name)}")
