"""What the bridges share: games in which some seats are played from outside the loop."""

import secrets
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sandlot.core.player import OUTSIDE, Player
from sandlot.core.world import Role, World
from sandlot.errors import SandlotError, checked_count, unknown
from sandlot.evaluation.seating import Seating, fixed_player, seat_players
from sandlot.reports.pictures import Painter
from sandlot.runs import idle
from sandlot.runs.own_code import Nameable, named, table_of
from sandlot.runs.plan import RunSetup, layered, player_names, setup_from, world_from
from sandlot.runtime.game import LARGEST_SEED, Game

SeatChoice: TypeAlias = int | Literal["side"]


class Table(NamedTuple):
    """A world with its fixed players chosen. Each `seating` has players with their own scratch."""

    world: World
    setup: RunSetup

    def seating(self) -> Seating:
        def recruit(name: str | None, seats: list[int]) -> tuple[Player, list[int]]:
            if name is None:
                return OUTSIDE, [0] * len(seats)
            return fixed_player(self.world, name, seats)

        seating = seat_players(self.world, self.setup, recruit)
        idle.refuse(idle.idle_in_play(self.world, {}, seating.players))
        return seating


def lay_table(
    world: Nameable,
    seat: SeatChoice,
    *,
    role: str | None = None,
    partners: Nameable | None = None,
    vs: Nameable | Sequence[Nameable] | None = None,
    **settings: Any,
) -> Table:
    """Leave `seat`, or all the seats that a player of `role` would fill, to the outside."""
    tree = layered({"world": table_of(world, settings), "role": role, "vs": player_names(vs)})
    resolved = world_from(tree)
    places = resolved.places()
    if seat == "side":
        if partners is not None:
            raise SandlotError('With seat="side" no partners are left to fill. Give a seat number.')
        return Table(resolved, setup_from(tree, resolved))
    seat = checked_count("seat", seat, 0, len(places) - 1)
    if role not in (None, places[seat].role.name):
        raise SandlotError(f'Seat {seat} is no {role}. Give the number of one, or seat="side".')
    setup = setup_from({**tree, "role": places[seat].role.name}, resolved)
    usual = "hand-coded" if "hand-coded" in places[seat].role.scripts else "random"
    partner = usual if partners is None else named(partners)
    own = Table(resolved, setup).seating().own_seats
    if seat not in own:
        raise SandlotError(f"Seat {seat} is an opposing one, which vs fills. Choose from {own}.")
    return Table(resolved, setup.changed({"seats": {n: partner for n in own if n != seat}}))


def feature_space(role: Role) -> spaces.Box:
    low = np.array([feature.low for feature in role.features], np.float32)
    high = np.array([feature.high for feature in role.features], np.float32)
    return spaces.Box(low, high, dtype=np.float32)


def checked_seed(seed: int | None) -> int:
    return secrets.randbelow(LARGEST_SEED) if seed is None else RunSetup.parse({"seed": seed}).seed


def checked_action(game: Game, seat: int, action: object) -> int:
    """A deciding seat's action must be legal, and a waiting one's at least one of its role's."""
    buffers, given = game.buffers, np.asarray(action)
    count, deciding = buffers.seat_states[seat].action_count, buffers.seats[seat].deciding
    legal = [n for n in range(count) if buffers.legal[seat, n] or not deciding]
    if given.size != 1 or given.dtype.kind not in "iu" or given.item() not in legal:
        name = game.world.places()[seat].name
        raise SandlotError(f"{name} cannot play {action!r}. Choose from {legal}.")
    return int(given.item())


def seat_info(game: Game, seat: int, ticks: int) -> dict[str, Any]:
    buffers = game.buffers
    info = {
        "deciding": bool(buffers.seats[seat].deciding),
        "action_mask": buffers.legal[seat, : buffers.seat_states[seat].action_count].astype(
            np.int8
        ),
        "ticks": ticks,
    }
    if buffers.seat_states[seat].done:
        info["metrics"] = game.measure(seat)
    return info


class Camera:
    """Does an environment's `render`."""

    def __init__(self, world: World, render_mode: str | None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise unknown("render_mode", str(render_mode), ["rgb_array"])
        backdrop = world.backdrop()
        self.metadata: Mapping[str, Any] = {
            "render_modes": ["rgb_array"],
            "render_fps": backdrop.ticks_a_second,
        }
        self._painter = Painter(backdrop) if render_mode else None

    def shoot(self, game: Game) -> NDArray[np.uint8]:
        """The world as it stands, [row, column, (red, green, blue)]."""
        if self._painter is None:
            raise SandlotError('To render, make the environment with render_mode="rgb_array".')
        return np.array(self._painter.paint(game.world.figures(game.rules)))
