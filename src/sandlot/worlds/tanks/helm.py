"""The chapter's controls and the fine ones, as the rules of a battle use them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from sandlot.core.world import Seat
from sandlot.engines.robocode.arena import NOBODY, Arena
from sandlot.jit.decorators import compiled, macro, natural
from sandlot.jit.records import Flags, Floats, Records
from sandlot.maths.streams import Stream
from sandlot.worlds.tanks import piloting, pixels, radar, scripted, senses
from sandlot.worlds.tanks.radar import Cockpit, Contact, Pilot


@compiled
class Helm(NamedTuple):
    fine: bool
    sees_pixels: bool
    pilots: Records[Pilot]
    contacts: Records[Contact]
    """Each pilot's, one after another."""

    @classmethod
    def new(cls, sides: Sequence[int], *, fine: bool, sees_pixels: bool) -> Self:
        mates = [own == other for own in sides for other in sides]
        return cls(fine, sees_pixels, Pilot.many(len(sides)), Contact.many(len(mates), mate=mates))

    def switch_on(self, arena: Arena, seat: int, is_first_round: bool) -> None:
        radar.switch_on(cockpit_of(self, arena, seat), seat)

    def look(self, arena: Arena, seat: int) -> None:
        """Take in the turn's events."""
        cockpit = cockpit_of(self, arena, seat)
        cockpit.pilot.turn = arena.round.turn
        for event in arena.events[: natural(arena.round.events)]:
            if event.robot == seat:
                radar.note(cockpit, event)

    def must_decide(self, arena: Arena, seat: int, legal: Flags) -> bool:
        cockpit = cockpit_of(self, arena, seat)
        radar.pick_target(cockpit, seat)
        return piloting.must_decide(cockpit, self.fine)

    def command(self, arena: Arena, seat: int, place: Seat, stream: Stream) -> None:
        piloting.command(cockpit_of(self, arena, seat), self.fine, natural(place.action))

    def observe(self, arena: Arena, seat: int, features: Floats) -> None:
        cockpit = cockpit_of(self, arena, seat)
        if self.sees_pixels:
            pixels.paint(cockpit, features)
        elif self.fine:
            senses.sense_fine(cockpit, features)
        else:
            senses.sense_chapter(cockpit, features)

    def table_state(self, arena: Arena, seat: int) -> int:
        cockpit = cockpit_of(self, arena, seat)
        return senses.fine_state(cockpit) if self.fine else senses.chapter_state(cockpit)

    def advise(self, arena: Arena, seat: int) -> int:
        """As `hand-coded`."""
        return scripted.circle(cockpit_of(self, arena, seat))

    def hand_to_partner(self, seat: int, family: int, stream: Stream) -> None:
        """These controls have no sparring partners."""

    def look_back(self, arena: Arena, seat: int, values: Floats) -> int:
        return NOBODY


@macro
def cockpit_of(helm: Helm, arena: Arena, seat: int) -> Cockpit:
    count = len(helm.pilots)
    contacts = helm.contacts[seat * count : (seat + 1) * count]
    return Cockpit(arena.parameters, arena.robots[seat], helm.pilots[seat], contacts)
