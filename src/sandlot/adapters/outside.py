"""Opens a batch in which the caller plays some seats, and named players the rest."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, TypeAlias

from sandlot.core.player import OUTSIDE, Player
from sandlot.core.world import World
from sandlot.errors import SandlotError, checked_count
from sandlot.evaluation.evaluation import MOST_EPISODES
from sandlot.evaluation.seating import Seating, fixed_player, seat_players
from sandlot.files.own_code import Nameable, named, table_of
from sandlot.runs import idle
from sandlot.runs.plan import RunSetup, layered, player_names, setup_from, world_from
from sandlot.runtime.batch import MOST_GAMES, Batch, usual_threads

SeatChoice: TypeAlias = int | Literal["side", "all"]


def batch_env(
    world: Nameable,
    num_envs: int = 64,
    *,
    seed: int | None = None,
    seat: SeatChoice = "side",
    gamma: float = 1.0,
    episodes: int | None = None,
    global_state: bool = False,
    threads: int | None = None,
    **options: Any,
) -> Batch:
    """`num_envs` games of `world`, played with `recv` and `send`.

    The caller plays one `seat`, a "side" or "all". `gamma` is the discount a tick. With `episodes`,
    it plays just those of `eval`, and then `recv` gives no rows. `options` are `role`, `partners`,
    `vs` and the world's settings.
    """
    if isinstance(gamma, bool) or not isinstance(gamma, Real) or not 0 <= gamma <= 1:
        raise SandlotError(f"gamma cannot be {gamma!r}: choose a number from 0 to 1.")
    if episodes is not None:
        checked_count("episodes", episodes, 1, MOST_EPISODES)
    seating = OutsideSeating(world, seat, OUTSIDE._replace(gamma=float(gamma)), **options)
    batch = seating.batch(num_envs, threads, episodes=episodes, global_state=global_state)
    batch.reset(seed)
    return batch


class OutsideSeating:
    """Who plays each seat, with `caller` in those that are left to the outside."""

    def __init__(
        self,
        world: Nameable,
        seat: SeatChoice,
        caller: Player = OUTSIDE,
        /,
        *,
        role: str | None = None,
        partners: Nameable | None = None,
        vs: Nameable | Sequence[Nameable] | None = None,
        **settings: Any,
    ) -> None:
        tree = layered({"world": table_of(world, settings), "role": role, "vs": player_names(vs)})
        self.world, self._caller = world_from(tree), caller
        if seat == "all":
            if (role, partners, vs) != (None, None, None):
                raise SandlotError('With seat="all" there is no role, partner or opponent to name.')
            self._setup = setup_from(tree, self.world).changed({"vs": ()})
        elif seat == "side":
            if partners is not None:
                raise SandlotError(
                    'With seat="side" no partners are left to fill. Give a seat number.'
                )
            self._setup = setup_from(tree, self.world)
        else:
            self._setup = _for_one_seat(self.world, tree, seat, partners)
        self._seating = self._seat_players()
        self.seats = self._seating.own_seats
        idle.refuse(idle.idle_in_play(self.world, {}, self._seating.players))

    def batch(self, count: int, threads: int | None = 1, **options: Any) -> Batch:
        count = checked_count("num_envs", count, 1, MOST_GAMES)
        threads = checked_count(
            "threads", usual_threads(self.world, count) if threads is None else threads, 1, 1024
        )
        unused = [self._seating]

        def new_players() -> list[Player]:
            return (unused.pop() if unused else self._seat_players()).players

        return Batch(
            self.world, new_players, self._seating.lineups, count, threads=threads, **options
        )

    def _seat_players(self) -> Seating:
        def recruit(name: str | None, seats: list[int]) -> tuple[Player, list[int]]:
            if name is None:
                return self._caller, [0] * len(seats)
            return fixed_player(self.world, name, seats)

        return seat_players(self.world, self._setup, recruit)


def _for_one_seat(
    world: World, tree: dict[str, Any], seat: object, partners: Nameable | None
) -> RunSetup:
    places = world.places()
    seat = checked_count("seat", seat, 0, len(places) - 1)
    role = places[seat].role
    if tree.get("role", role.name) != role.name:
        raise SandlotError(
            f'Seat {seat} is no {tree["role"]}. Give the number of one, or seat="side".'
        )
    setup = setup_from({**tree, "role": role.name}, world)
    own = setup.own_seats(world)
    if seat not in own:
        raise SandlotError(f"Seat {seat} is an opposing one, which vs fills. Choose from {own}.")
    if partners is not None and own == [seat]:
        raise SandlotError(f"partners would have no effect: seat {seat} has none.")
    usual = "hand-coded" if "hand-coded" in role.scripts else "random"
    partner = usual if partners is None else named(partners)
    return setup.changed({"seats": {n: partner for n in own if n != seat}})
