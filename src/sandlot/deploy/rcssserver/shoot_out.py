"""A drawn match's shoot-out. It is no part of the simulator, so no seat decides in it."""

from sandlot.deploy.rcssserver.announcements import Announcements
from sandlot.engines.rcss.areas import HALF_LENGTH
from sandlot.engines.rcss.commands import WAIT, Command
from sandlot.engines.rcss.pitch import LEFT
from sandlot.maths.geometry import length
from sandlot.worlds.football.intercepting import chase, run
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.soccer.mind import Attack, Mind
from sandlot.worlds.soccer.on_the_ball import PATIENCE, carry_out

_SPOT = HALF_LENGTH - 42.5 + 0j
_SHOOTS_WITHIN, _PLACED_WITHIN = 15.0, 2.3


class ShootOut:
    """One player's part. Each works out the same order of takers from the referee's calls."""

    def __init__(self, calls: Announcements, shirt: int, mind: Mind) -> None:
        self._calls, self._shirt, self._mind, self._is_taker = calls, shirt, mind, False

    def is_next(self, team_size: int) -> bool:
        """From the forwards back to the goalkeeper."""
        shirts = [it for it in range(team_size, 0, -1) if (LEFT, it) not in self._calls.sent_off]
        return shirts[(self._calls.attempts[LEFT] - 1) % len(shirts)] == self._shirt

    def command(self, known: Snapshot) -> Command | None:
        """None for the goalkeeper while it faces a shot: it then plays as it always does."""
        me, ball, phase = known.players[known.me], known.ball, self._calls.shoot_out
        if self._calls.shooting != LEFT:
            return None if me.goalie and phase == "taken" else WAIT
        if phase == "setup":
            self._is_taker = self.is_next(len(known.players) // 2)
        elif phase == "ready":  # the referee puts its own choice of taker by the ball
            self._is_taker = length(_SPOT - me.position) < _PLACED_WITHIN
        if not self._is_taker or phase not in ("setup", "ready", "taken"):
            return WAIT
        if phase == "setup":
            if length(_SPOT - me.position) < 0.8:
                return turn_towards(me, HALF_LENGTH + 0j)
            return run(known, _SPOT - 0.55, 0.2, 100.0)
        if can_kick(known, known.me):
            near, mind = length(HALF_LENGTH - ball.position) < _SHOOTS_WITHIN, self._mind
            mind.intent, mind.patience = Attack.SHOOT if near else Attack.FAST_DRIBBLE, PATIENCE
            return carry_out(known, mind, HALF_LENGTH)
        return chase(known, ball.position + 3.0 * ball.velocity)
