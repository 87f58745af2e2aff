"""One cycle, after the commands: `advance`, then the keepaway referee if any, then `recuperate`."""

from sandlot.engines.rcss.collisions import resolve_collisions
from sandlot.engines.rcss.motion import move_ball, move_player
from sandlot.engines.rcss.parameters import Parameters, contact
from sandlot.engines.rcss.pitch import NOBODY, Footballer, Mode, Pitch, face, put
from sandlot.jit.decorators import inline, kernel
from sandlot.maths.streams import Stream


@inline
def advance(pitch: Pitch, stream: Stream) -> None:
    if move_everything(pitch, stream):
        settle(pitch, stream)
        pitch.play.cycle += 1


@inline
def move_everything(pitch: Pitch, stream: Stream) -> bool:
    """False before kick-off, when players only turn."""
    for player in pitch.players:
        player.frozen, player.tackling = max(0, player.frozen - 1), max(0, player.tackling - 1)
        player.kicking, player.dashing = max(0, player.kicking - 1), max(0, player.dashing - 1)
        if player.turn != 0.0:
            face(player, player.angle + player.turn)
            player.turn = 0.0
    if pitch.play.mode == Mode.BEFORE_KICK_OFF:
        put(pitch.ball, pitch.ball.position)
        for player in pitch.players:
            put(player, player.position)
        return False
    move_ball(pitch.parameters, pitch.ball, stream)
    for player in pitch.players:
        move_player(pitch.parameters, player, stream)
    return True


@inline
def settle(pitch: Pitch, stream: Stream) -> None:
    resolve_collisions(pitch, stream)
    if pitch.play.holder != NOBODY:
        goalie = pitch.players[pitch.play.holder]
        put(pitch.ball, goalie.position + goalie.facing * contact(pitch.parameters))


@inline
def recuperate(pitch: Pitch) -> None:
    for player in pitch.players:
        _regain_stamina(pitch.parameters, player)
        player.catch_ban = max(0, player.catch_ban - 1)


@kernel
def _regain_stamina(parameters: Parameters, player: Footballer) -> None:
    full = parameters.stamina_max
    if player.stamina <= parameters.recover_dec_thr * full:
        player.recovery = max(player.recovery - parameters.recover_dec, parameters.recover_min)
    if player.stamina <= parameters.effort_dec_thr * full:
        player.effort = max(player.effort - parameters.effort_dec, player.type.effort_min)
    if player.stamina >= parameters.effort_inc_thr * full:
        player.effort = min(player.effort + parameters.effort_inc, player.type.effort_max)
    gain = min(player.recovery * player.type.stamina_inc_max, full - player.stamina)
    if parameters.stamina_capacity >= 0.0:
        gain = min(gain, player.capacity)
        player.capacity -= gain
    player.stamina += gain
