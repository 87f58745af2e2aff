"""The full controls: candidates for everyone but the scripts, who keep the paper's actions."""

from typing import NamedTuple

from sandlot.core.world import Seat
from sandlot.engines.rcss.commands import Command
from sandlot.engines.rcss.pitch import NOBODY
from sandlot.jit.decorators import compiled
from sandlot.jit.records import Flags, Floats, Records
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.keepaway import errands, observations
from sandlot.worlds.keepaway.errands import Errand
from sandlot.worlds.keepaway.options import MOST
from sandlot.worlds.keepaway.paper_controls import PaperControls


@compiled
class FullControls(NamedTuple):
    """The paper's actions are numbered after the candidates."""

    paper: PaperControls
    off_ball: bool
    errands: Records[Errand]

    def begin(self) -> None:
        self.paper.begin()
        for errand in self.errands:
            errands.forget(errand)

    def offer(self, known: Snapshot, seat: Seat, legal: Flags) -> None:
        errand = self.errands[known.me]
        if errand.is_scripted:
            self.paper.offer(known, seat, legal)
            return
        # Even a keeper with no choice to make must first show whether a script plays it.
        is_first = errand.race.winner == NOBODY
        errands.review(known, self.paper.keepers, self.off_ball, errand)
        seat.deciding = is_first or errand.offers > 0
        for number in range(MOST):
            legal[known.me, number] = number < max(1, errand.offers)

    def command(self, known: Snapshot, action: int, is_exact: bool) -> Command:
        errand, paper = self.errands[known.me], self.paper
        errand.is_scripted = action >= MOST
        if errand.is_scripted:  # the first keeper may be no script, and so share no race
            return paper.command(known, action - MOST, False)
        return errands.carry_out(known, paper.keepers, errand, action, paper.order, paper.crowding)

    def sense(self, known: Snapshot, sight_kind: int, features: Floats) -> None:
        errand, (keepers, _, _, order, crowding) = self.errands[known.me], self.paper
        observations.sense(known, sight_kind, keepers, errand, order, crowding, features)

    def state(self, known: Snapshot) -> int:
        return self.paper.state(known)

    def script(self, known: Snapshot, script: int) -> int:
        return MOST + self.paper.script(known, script)
