"""A drawn match's shoot-out. It is no part of the simulator, so no seat decides in it."""

from sandlot.bridges.rcssserver.announcements import Announcements
from sandlot.core.geometry import length
from sandlot.engines.rcss.areas import HALF_LENGTH
from sandlot.engines.rcss.commands import WAIT, Command
from sandlot.engines.rcss.pitch import LEFT
from sandlot.worlds.football.running import turn_towards
from sandlot.worlds.football.snapshot import Snapshot, can_kick
from sandlot.worlds.soccer.mind import Attack, Mind
from sandlot.worlds.soccer.off_the_ball import chase, run
from sandlot.worlds.soccer.on_the_ball import PATIENCE, carry_out

_SHOOTS_WITHIN = 15.0


def shoot_out_command(
    known: Snapshot, mind: Mind, calls: Announcements, size: int
) -> Command | None:
    """None for the goalkeeper while it faces a shot: it then plays as it always does."""
    me, ball, live = known.players[known.me], known.ball, calls.shoot_out in ("ready", "taken")
    if calls.shooting != LEFT:
        return None if me.goalie and calls.shoot_out == "taken" else WAIT
    if known.me != (calls.attempts[LEFT] - 1) % size:  # each must shoot before any shoots twice
        return WAIT
    if calls.shoot_out == "setup":
        if length(ball.position - me.position) < 0.9:
            return turn_towards(known.parameters, me, HALF_LENGTH + 0j)
        return run(known.parameters, me, ball.position - 0.6, 0.2, 100.0)
    if live and can_kick(known, known.me):
        near = length(HALF_LENGTH - ball.position) < _SHOOTS_WITHIN
        mind.intent, mind.patience = Attack.SHOOT if near else Attack.FAST_DRIBBLE, PATIENCE
        return carry_out(known, mind, HALF_LENGTH)
    return chase(known, ball.position + 3.0 * ball.velocity) if live else WAIT
