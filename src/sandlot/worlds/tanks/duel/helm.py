"""The full controls, as the rules of a battle use them."""

from typing import NamedTuple, Self

from sandlot.core.world import Seat
from sandlot.engines.robocode.arena import NOBODY, Arena
from sandlot.jit.decorators import compiled, kernel, natural
from sandlot.jit.records import Flags, Floats, Records
from sandlot.maths.streams import Stream
from sandlot.worlds.tanks.duel import hindsight, partners, piloting, senses, watching
from sandlot.worlds.tanks.duel.aims import best_aim
from sandlot.worlds.tanks.duel.duellist import AIMS, PATHS, POWERS, Duellist
from sandlot.worlds.tanks.duel.partners import Style
from sandlot.worlds.tanks.duel.paths import cheapest_path
from sandlot.worlds.tanks.duel.powers import best_power
from sandlot.worlds.tanks.duel.views import DODGE_VIEWS, GUN_VIEWS, View


@compiled
class FullHelm(NamedTuple):
    duellists: Records[Duellist]
    styles: Records[Style]
    gun_views: Records[View]
    dodge_views: Records[View]

    @classmethod
    def new(cls) -> Self:
        return cls(Duellist.many(2), Style.many(2), GUN_VIEWS, DODGE_VIEWS)

    def switch_on(self, arena: Arena, seat: int, is_first_round: bool) -> None:
        it = self.duellists[seat]
        if is_first_round:
            watching.begin_battle(it, self.gun_views, self.dodge_views)
            piloting.take_usual_tactics(it)
            self.styles[seat].gun = NOBODY
        else:
            watching.end_round(it)
        watching.begin_round(it, arena.parameters, arena.robots[seat])

    def look(self, arena: Arena, seat: int) -> None:
        it = self.duellists[seat]
        watching.begin_turn(it, arena.robots[seat], arena.round.turn)
        for event in arena.events[: natural(arena.round.events)]:
            if event.robot == seat:
                watching.note(it, arena.parameters, event)
        watching.end_turn(it, arena.parameters)

    def must_decide(self, arena: Arena, seat: int, legal: Flags) -> bool:
        it = self.duellists[seat]
        if self.styles[seat].gun != NOBODY:
            return False
        piloting.offer(it, arena.parameters, arena.robots[seat])
        for number in range(1, AIMS):
            legal[PATHS + number] = it.chooses_aim
        for number in range(1, len(POWERS)):
            legal[PATHS + AIMS + number] = it.chooses_power
        return True

    def command(self, arena: Arena, seat: int, place: Seat, stream: Stream) -> None:
        it, me, field = self.duellists[seat], arena.robots[seat], arena.parameters
        if self.styles[seat].gun != NOBODY:
            partners.play(it, self.styles[seat], field, me, stream)
            return
        path, aim, power = place.controls[0], place.controls[1], place.controls[2]
        it.taken = it.paths[int(path)]
        piloting.command(it, field, me, it.aims[int(aim)].factor, it.powers[int(power)].power)

    def observe(self, arena: Arena, seat: int, features: Floats) -> None:
        for index in range(len(features)):
            features[index] = 0.0
        if self.styles[seat].gun == NOBODY:  # a partner is offered no candidates
            senses.sense(self.duellists[seat], arena.robots[seat], features)

    def table_state(self, arena: Arena, seat: int) -> int:
        return 0

    def advise(self, arena: Arena, seat: int) -> int:
        """As `hand-coded`: its three choices, as one number for `split_choices`."""
        it = self.duellists[seat]
        aim, power = best_aim(it) * it.chooses_aim, best_power(it) * it.chooses_power
        return cheapest_path(it) + PATHS * (aim + AIMS * power)

    def hand_to_partner(self, seat: int, family: int, stream: Stream) -> None:
        partners.draw(self.duellists[seat], self.styles[seat], family, stream)

    def look_back(self, arena: Arena, seat: int, values: Floats) -> int:
        return hindsight.review(self.duellists[seat], arena, seat, values)


@kernel
def split_choices(choices: int) -> tuple[int, int, int]:
    return choices % PATHS, choices // PATHS % AIMS, choices // (PATHS * AIMS)
