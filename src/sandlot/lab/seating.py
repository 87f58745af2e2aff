"""Puts named players in a world's seats."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from sandlot.core.errors import SandlotError, unknown
from sandlot.core.player import Player, Team
from sandlot.core.world import Role, World
from sandlot.lab.blackboards import table_player
from sandlot.lab.own_code import is_own, own_player
from sandlot.lab.plan import Terms
from sandlot.lab.runs import load
from sandlot.learners.chance import RANDOM

SELF = "self"
"""As an opponent: the player in question, or in training an earlier copy of it."""

Recruit: TypeAlias = Callable[[str | None, list[int]], tuple[Player, list[int]]]
"""From a name and its seats to a player and its member for each. None is the player in question."""


class Seating(NamedTuple):
    players: list[Player]
    names: list[str | None]
    lineups: list[list[tuple[int, int]]]
    own_seats: list[int]
    """Those of the player in question."""


def seat_players(world: World, terms: Terms, recruit: Recruit) -> Seating:
    places = world.places()
    arrangements = [_names_by_seat(world, terms, opponent) for opponent in terms.vs or [None]]
    own_seats = [seat for seat, name in enumerate(arrangements[0]) if name is None]
    if not own_seats:
        raise SandlotError(
            f"--seat has filled every {terms.role}'s seat. Leave one for the player."
        )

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


def _names_by_seat(world: World, terms: Terms, opponent: str | None) -> list[str | None]:
    places = world.places()
    own_side = next(place.side for place in places if place.role.name == terms.role)
    names = [None if place.side == own_side else opponent for place in places]
    for seat, name in terms.seats.items():
        if not 0 <= seat < len(places):
            raise SandlotError(f"There is no seat {seat}. Seats run from 0 to {len(places) - 1}.")
        names[seat] = name
    return names


def scripted_names(role: Role) -> list[str]:
    return ["random", *role.scripts]


def fixed_player(world: World, name: str, seats: Sequence[int]) -> tuple[Player, list[int]]:
    """A scripted player, a run, a table in a file or the user's own, for `seats` of one role."""
    role = world.places()[seats[0]].role
    if name == "random":
        return RANDOM, [0] * len(seats)
    if name in role.scripts:
        return Player(script=int(role.scripts[name])), [0] * len(seats)
    if is_own(name):
        return own_player(name, Team.of(world, seats[0], len(seats))), list(range(len(seats)))
    if Path(name).is_file():
        return table_player(name, Team.of(world, seats[0], len(seats))), [0] * len(seats)
    if name and (Path(name).exists() or len(Path(name).parts) > 1):
        return load(name).player(world, seats)
    raise unknown(f"run folder or scripted {role.name}", name, scripted_names(role))


def is_scripted(world: World, name: str) -> bool:
    return any(name in scripted_names(role) for role in world.roles().values())
