"""Fills each player's snapshot from the simulated pitch."""

import math
from typing import NamedTuple

import numpy as np

from sandlot.core.geometry import angle_of, clamp, length, seen_from, unit
from sandlot.core.jit import compiled, kernel, macro
from sandlot.core.records import Records
from sandlot.engines.rcss.commands import Command, Verb, inertia, kick_push
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import Body, Footballer, Pitch, face
from sandlot.worlds.football.snapshot import Snapshot, free_velocity

_LOOK_PERIOD = 3
"""A look comes every 150 ms, so one cycle in three has none."""


@compiled
class Sight(NamedTuple):
    """Exact, or all round and quantised as the server's `see` messages are."""

    exact: bool
    balls: Records[Body]
    players: Records[Footballer]
    """Each viewer's beliefs, one after another."""

    def remember(self, pitch: Pitch, viewer: int, command: Command) -> None:
        """Let a player foresee what its own command will do, but for the noise."""
        if self.exact:
            return
        known = snapshot(self, pitch, viewer)
        me, parameters = known.players[viewer], pitch.parameters
        if command.verb == Verb.KICK:
            known.ball.velocity += kick_push(
                parameters, me, known.ball, command.power, command.angle
            )
        elif command.verb == Verb.TURN:
            face(me, me.angle + clamp(command.angle, -180.0, 180.0) / inertia(parameters, me))

    def reset(self, pitch: Pitch) -> None:
        for index in range(len(self.players)):
            real, belief = pitch.players[index % len(self.balls)], self.players[index]
            belief.side, belief.goalie = real.side, real.goalie

    def update(self, pitch: Pitch) -> None:
        if not self.exact:
            for viewer in range(len(self.balls)):
                _update(snapshot(self, pitch, viewer), pitch)


def new_sight(players: int, *, exact: bool) -> Sight:
    return Sight(exact, Body.many(players), Footballer.many(players * players))


@macro
def snapshot(sight: Sight, pitch: Pitch, viewer: int) -> Snapshot:
    count = len(sight.balls)
    ball = pitch.ball if sight.exact else sight.balls[viewer]
    players = pitch.players if sight.exact else sight.players[viewer * count : (viewer + 1) * count]
    return Snapshot(pitch.parameters, viewer, ball, players)


@kernel
def _update(known: Snapshot, pitch: Pitch) -> None:
    parameters, me = known.parameters, pitch.players[known.me]
    if pitch.play.cycle % _LOOK_PERIOD != _LOOK_PERIOD - 1:
        _see(parameters, me, pitch.ball, known.ball)
        for index in range(len(known.players)):
            real, belief = pitch.players[index], known.players[index]
            belief.angle, belief.facing = real.angle, real.facing
            belief.effort = 1.0
            if index != known.me:
                _see(parameters, me, real, belief)
    else:
        known.ball.velocity = free_velocity(known)
        _roll_on(known.ball, parameters.ball_decay)
        for belief in known.players:
            _roll_on(belief, parameters.player_decay)
    felt = known.players[known.me]
    felt.position, felt.velocity, felt.effort = me.position, me.velocity, me.effort
    felt.stamina, felt.frozen, felt.catch_ban = me.stamina, me.frozen, me.catch_ban


@kernel
def _roll_on(belief: Body, decay: float) -> None:
    belief.position += belief.velocity
    belief.velocity *= decay


@kernel
def _see(parameters: Parameters, viewer: Footballer, real: Body, belief: Body) -> None:
    gap = real.position - viewer.position
    distance = max(length(gap), 1e-10)
    seen = _rounded(math.exp(_rounded(math.log(distance), parameters.quantize_step)), 0.1)
    bearing = viewer.facing * unit(_rounded(angle_of(seen_from(viewer.facing, gap)), 1.0))
    # Motion comes as rates: of the distance, as a share of it, and of the bearing, in degrees.
    rates = seen_from(gap, real.velocity - viewer.velocity) * (1.0 / distance**2)
    swing = math.radians(_rounded(math.degrees(rates.imag), 0.1))
    belief.position = viewer.position + bearing * seen
    belief.velocity = viewer.velocity + bearing * complex(_rounded(rates.real, 0.02), swing) * seen


@kernel
def _rounded(value: float, step: float) -> float:
    return float(np.rint(value / step)) * step
