"""The paper's controls: a keeper holds or passes, and a taker chases or blocks."""

from typing import NamedTuple

from sandlot.core.world import Seat
from sandlot.engines.rcss.commands import Command
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import compiled
from sandlot.jit.records import Flags, Floats, Integers
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.keepaway import conduct, scripted, senses
from sandlot.worlds.keepaway.scripted import HOLD, Script


@compiled
class PaperControls(NamedTuple):
    keepers: int
    race: conduct.Race
    receivers: Integers
    """For each keeper, whom it has chosen to pass to, until the ball has left its reach."""
    order: Integers
    """Room for `senses.rank_players`."""
    crowding: Floats
    """Room for `positioning.get_open`."""

    def begin(self) -> None:
        for keeper in range(self.keepers):
            self.receivers[keeper] = NOBODY

    def offer(self, known: Snapshot, seat: Seat, legal: Flags) -> None:
        """Say whether the seat must now decide."""
        if known.me >= self.keepers:
            seat.deciding = not conduct.taker_has_ball(known)
        elif can_kick(known, known.me):
            seat.deciding = self.receivers[known.me] == NOBODY
        else:
            self.receivers[known.me] = NOBODY

    def command(self, known: Snapshot, action: int, is_exact: bool) -> Command:
        me, keepers = known.me, self.keepers
        if me >= keepers:
            return conduct.taker(known, action, keepers, self.order)
        if me == 0 or not is_exact:  # with exact sight, all see the same race
            conduct.race_to_ball(known, keepers, self.race)
        if not can_kick(known, me):
            return conduct.keeper_without_ball(known, self.race, self.crowding)
        if action != HOLD and self.receivers[me] == NOBODY:
            senses.rank_players(known, keepers, self.order)
            self.receivers[me] = self.order[action]
        return conduct.keeper_with_ball(known, self.receivers[me])

    def sense(self, known: Snapshot, sight_kind: int, features: Floats) -> None:
        senses.rank_players(known, self.keepers, self.order)
        if known.me < self.keepers:
            senses.sense_as_keeper(known, self.keepers, self.order, features)
        else:
            senses.sense_as_taker(known, self.keepers, self.order, features)

    def state(self, known: Snapshot) -> int:
        senses.rank_players(known, self.keepers, self.order)
        return senses.table_state(known, self.keepers, self.order)

    def script(self, known: Snapshot, script: int) -> int:
        everyone_chases = len(self.order) - self.keepers <= scripted.CHASERS
        if script == Script.FIRST_ACTION or (script == Script.BENCHMARK_TAKER and everyone_chases):
            return 0
        senses.rank_players(known, self.keepers, self.order)
        if script == Script.BENCHMARK_KEEPER:
            return scripted.benchmark_keeper(known, self.keepers, self.order)
        if script == Script.BENCHMARK_TAKER:
            return scripted.benchmark_taker(known, self.keepers, self.order)
        return scripted.slides_taker(known, self.keepers, self.order)
