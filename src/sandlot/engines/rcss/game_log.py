"""Writes a game as an .rcg log of version 5, which the league's monitors and tools read."""

from sandlot.engines.rcss.match_log import SHIRTS, State
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import (
    LEFT,
    NOBODY,
    RIGHT,
    Footballer,
    Pitch,
    Play,
    is_sent_off,
    mode_name,
)

_COUNTS = "(c 0 0 0 0 0 0 0 0 0 0 0)"
_DEFAULT_TYPE = "(player_type (id 0))"
_NOT_THE_SERVERS = ("likelier_outcome",)


class GameLog:
    def __init__(self, pitch: Pitch, *, keepaway: bool) -> None:
        names = (name for name in Parameters.dtype.names or () if name not in _NOT_THE_SERVERS)
        values = {"keepaway": keepaway, **{name: getattr(pitch.parameters, name) for name in names}}
        listed = "".join(f"({name} {float(value):g})" for name, value in sorted(values.items()))
        self._pitch, self._said = pitch, dict[str, str]()
        self._lines = [
            "ULG5",
            f"(server_param {listed})",
            "(player_param (player_types 1))",
            _DEFAULT_TYPE,
        ]

    def add(self) -> None:
        """The pitch as it now stands."""
        pitch, play = self._pitch, self._pitch.play
        held = play.holder != NOBODY
        mode = f"free_kick_{'lr'[play.side]}" if held else mode_name(play)
        news = {"playmode": mode, "team": f"Left Right {play.goals_left} {play.goals_right}"}
        for word, text in news.items():
            if self._said.get(word) != text:
                self._lines.append(f"({word} {play.cycle} {text})")
        self._said = news
        players = []
        for side in (LEFT, RIGHT):
            team = [(seat, it) for seat, it in enumerate(pitch.players) if it.side == side][::-1]
            players += [
                _player(it, _state(play, seat, it), n) for n, (seat, it) in enumerate(team, 1)
            ]
            players += [_absentee(side, number + 1) for number in range(len(team), SHIRTS)]
        ball = _numbers(pitch.ball.position, pitch.ball.velocity)
        self._lines.append(f"(show {play.cycle} ((b) {ball}) {' '.join(players)})")

    def text(self) -> str:
        return "\n".join(self._lines) + "\n"


def _state(play: Play, seat: int, player: Footballer) -> State:
    if is_sent_off(player):
        return State.RED_CARD
    has_touched = play.last_toucher == seat and play.touched_in == play.cycle - 1
    marks = {
        State.GOALIE: player.goalie,
        State.KICKED: has_touched and player.kicking,
        State.CAUGHT: play.holder == seat,
        State.TACKLING: player.tackling,
        State.TACKLE_MISSED: player.tackling and play.last_toucher != seat,
        State.YELLOW_CARD: player.cards,
    }
    return State(sum(mark for mark, holds in marks.items() if holds)) | State.STANDING


def _player(player: Footballer, state: State, number: int) -> str:
    stamina = (
        f"{player.stamina:.6g} {player.effort:.4g} {player.recovery:.4g} {player.capacity:.7g}"
    )
    motion = _numbers(player.position, player.velocity)
    return (
        f"(({'lr'[player.side]} {number}) 0 {state.value:#x} {motion} "
        f"{player.angle:.3f} 0 (v h 180) (s {stamina}) {_COUNTS})"
    )


def _absentee(side: int, number: int) -> str:
    """The league's parser wants all 22. As in the server's logs, it is disabled, off the pitch."""
    x = 3 * number * (-1 if side == LEFT else 1)
    return f"(({'lr'[side]} {number}) 0 0 {x} -37 0 0 0 0 (v h 90) (s 8000 1 1 130600) {_COUNTS})"


def _numbers(*vectors: complex) -> str:
    return " ".join(f"{part:.4f}" for vector in vectors for part in (vector.real, vector.imag))
