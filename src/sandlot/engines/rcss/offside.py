"""The offside rule."""

import math

from sandlot.engines.rcss import areas
from sandlot.engines.rcss.areas import attack
from sandlot.engines.rcss.calls import call
from sandlot.engines.rcss.pitch import Footballer, Mode, Pitch
from sandlot.jit.decorators import kernel
from sandlot.jit.records import Records
from sandlot.maths.geometry import square, with_length
from sandlot.maths.streams import Stream

ACTIVE_WITHIN = 2.5


@kernel
def offside_line(players: Records[Footballer], ball: complex, side: int) -> float:
    """How far up the pitch `side` may be, measured in its direction of attack."""
    last = second_last = -math.inf
    for player in players:
        if player.side != side:
            depth = attack(side) * player.position.real
            last, second_last = max(last, depth), max(second_last, min(last, depth))
    return max(second_last, attack(side) * ball.real, 0.0)


@kernel
def mark_offsides(pitch: Pitch, toucher: int) -> None:
    side = pitch.players[toucher].side
    line = offside_line(pitch.players, pitch.ball.position, side)
    for index in range(len(pitch.players)):
        player = pitch.players[index]
        beyond = player.side == side and attack(side) * player.position.real > line
        player.offside = beyond and index != toucher
        player.offside_spot = complex(attack(side) * line, player.position.imag)


@kernel
def call_offside(pitch: Pitch, player: Footballer, stream: Stream) -> None:
    spot = pitch.play.offside_spot = player.offside_spot
    if areas.in_goal_area(spot) or abs(spot.real) > areas.HALF_LENGTH:
        spot = areas.beside(spot, areas.GOAL_AREA_X, areas.GOAL_AREA_Y)
    call(
        pitch, Mode.OFFSIDE, player.side, areas.within(spot, areas.CORNER_X, areas.CORNER_Y), stream
    )


@kernel
def send_offenders_back(pitch: Pitch) -> None:
    spot, side = pitch.play.offside_spot, pitch.play.side
    for player in pitch.players:
        if player.side == side:
            if square(player.position - spot) <= ACTIVE_WITHIN**2:
                player.position = spot + with_length(player.position - spot, ACTIVE_WITHIN)
            if attack(side) * (player.position.real - spot.real) > 0.0:
                behind = spot.real - attack(side) * areas.CLEAR_DISTANCE
                player.position = areas.within(
                    complex(behind, player.position.imag), math.inf, areas.HALF_WIDTH
                )
