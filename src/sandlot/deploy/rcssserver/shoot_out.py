"""A drawn match's shoot-out. It is no part of the simulator, so no seat decides in it."""

from collections.abc import Sequence

from sandlot.deploy.rcssserver.announcements import Announcements
from sandlot.engines.rcss.areas import HALF_LENGTH
from sandlot.engines.rcss.commands import WAIT, Command
from sandlot.engines.rcss.pitch import LEFT, NOBODY, Pitch
from sandlot.maths.geometry import length
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.soccer.mind import Attack, Mind
from sandlot.worlds.soccer.off_the_ball import chase, run
from sandlot.worlds.soccer.on_the_ball import PATIENCE, carry_out

_SPOT = HALF_LENGTH - 42.5 + 0j
_SHOOTS_WITHIN = 15.0


class ShootOut:
    def __init__(self, calls: Announcements) -> None:
        self._calls, self.taker = calls, NOBODY
        self._takers: dict[int, int] = {}
        """By attempt."""

    def choose_taker(self, pitch: Pitch, seats: Sequence[int]) -> None:
        """As the referee does: the nearest who has not shot, and the goalkeeper last."""
        attempt = self._calls.attempts[LEFT]
        if (self._calls.shoot_out, self._calls.shooting) == ("setup", LEFT):
            used = {seat for earlier, seat in self._takers.items() if earlier != attempt}
            self.taker = self._takers[attempt] = min(
                [seat for seat in seats if seat not in used] or seats,
                key=lambda it: (pitch.players[it].goalie, abs(pitch.players[it].position - _SPOT)),
            )

    def command(self, known: Snapshot, mind: Mind) -> Command | None:
        """None for the goalkeeper while it faces a shot: it then plays as it always does."""
        me, ball, phase = known.players[known.me], known.ball, self._calls.shoot_out
        if self._calls.shooting != LEFT:
            return None if me.goalie and phase == "taken" else WAIT
        if known.me != self.taker or phase not in ("setup", "ready", "taken"):
            return WAIT
        if phase == "setup":
            if length(_SPOT - me.position) < 0.8:
                return turn_towards(known.parameters, me, HALF_LENGTH + 0j)
            return run(known.parameters, me, _SPOT - 0.55, 0.2, 100.0)
        if can_kick(known, known.me):
            near = length(HALF_LENGTH - ball.position) < _SHOOTS_WITHIN
            mind.intent, mind.patience = Attack.SHOOT if near else Attack.FAST_DRIBBLE, PATIENCE
            return carry_out(known, mind, HALF_LENGTH)
        return chase(known, ball.position + 3.0 * ball.velocity)
