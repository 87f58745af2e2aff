"""A pitch that takes its state and commands from a recording's lines."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sandlot.core.errors import SandlotError
from sandlot.core.jit import inline
from sandlot.core.program import Program
from sandlot.core.records import Doubles, Record, Records, column
from sandlot.core.streams import Stream
from sandlot.engines.rcss.commands import Command, Verb, obey
from sandlot.engines.rcss.cycle import advance, recuperate
from sandlot.engines.rcss.drop_ball import ball_is_stuck, drop_ball
from sandlot.engines.rcss.keepaway_referee import Verdict, is_starting_place, judge, line_up
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import LEFT, RIGHT, Mode, Pitch, face, new_pitch, refresh
from sandlot.engines.rcss.recording import Changes, Frame, Order, Recording

NEW_EPISODE = "training Keepaway 1"
DROP_BALL = "drop_ball"
PLAYER_FIELDS = ("x", "y", "vx", "vy", "body_deg", "stamina", "effort", "recovery", "capacity")

_MODES = {mode.name.lower(): mode for mode in Mode}
_NOISES = ("ball_rand", "player_rand", "kick_rand")


class _Act(IntEnum):
    CYCLE = 0
    DROP_BALL = 1


class _Calls(Record):
    dropped: bool
    ended: bool


class _Sent(Record):
    verb: int
    power: float
    angle: float
    right_power: float
    right_angle: float
    target: complex


class State(NamedTuple):
    """What a line of a recording holds."""

    t: int
    mode: str
    ball: Doubles
    players: Doubles
    calls: list[str]


@inline
def _perform(
    act: int, keepaway: int, pitch: Pitch, orders: Records[_Sent], calls: _Calls, stream: Stream
) -> int:
    if act == _Act.CYCLE:
        for index in range(len(orders)):
            it = orders[index]
            command = Command(
                it.verb, it.power, it.angle, it.right_power, it.right_angle, it.target
            )
            obey(pitch, index, command, stream)
        advance(pitch, stream)
    if act == _Act.DROP_BALL or (keepaway and ball_is_stuck(pitch)):
        drop_ball(pitch, stream)
        calls.dropped = True
    if act == _Act.CYCLE:
        if keepaway and judge(pitch) != Verdict.PLAY_ON:
            line_up(pitch, stream)
            calls.ended = True
        recuperate(pitch)
    return 0


def check_replayable(recording: Recording) -> None:
    path, header = recording.path, recording.header
    if header.referee and not header.params.get("server::keepaway"):
        raise SandlotError(
            f"{path} needs the match referee, which Sandlot does not have. "
            "It replays keepaway, and recordings with no referee."
        )
    parameters = _parameters(recording)
    if any(getattr(parameters, name) for name in _NOISES):
        raise SandlotError(
            f"{path} has noise, so cannot be replayed: set {', '.join(_NOISES)} to 0."
        )
    for mode in (recording.frames[0].mode, *(frame.set.mode for frame in recording.frames)):
        if mode is not None and mode not in _MODES:
            raise SandlotError(
                f"{path} sets the play mode {mode!r}, which needs the match referee."
            )


def _parameters(recording: Recording) -> Parameters:
    given = {key.removeprefix("server::"): value for key, value in recording.header.params.items()}
    known = {name: given[name] for name in Parameters.dtype.names or () if name in given}
    try:
        return Parameters.one(**known | {"likelier_outcome": True})
    except (ValueError, OverflowError):
        raise SandlotError(f"{recording.path} is damaged: a parameter is not a number.") from None


class Stage:
    def __init__(self, recording: Recording) -> None:
        header, start = recording.header, recording.frames[0]
        self._names, self._keepaway = header.players, header.referee
        self._pitch = pitch = new_pitch(_parameters(recording), len(self._names), 0)
        for name, player in zip(self._names, pitch.players):
            player.side, player.goalie = LEFT if name[0] == "l" else RIGHT, name in header.goalies
        self._orders, self._calls = _Sent.many(len(self._names)), _Calls.one()
        self._program = Program(
            "rcssserver's physics", _perform, pitch, self._orders, self._calls, Stream.one()
        )
        self.copy(start)
        pitch.play.cycle, pitch.play.mode = start.t, _MODES[start.mode]
        # The first line-up comes at cycle 0, and the anchor has followed the ball by cycle 1.
        pitch.play.anchor, pitch.play.stuck_cycles = pitch.ball.position, start.t - 1

    def copy(self, frame: Frame) -> None:
        """Take over the bodies' state. What the recording does not show is kept."""
        self._place_ball(*frame.ball)
        for index, (*motion, stamina, effort, recovery, capacity) in enumerate(frame.p):
            self._place_player(index, *motion)
            player = self._pitch.players[index]
            player.stamina, player.effort = stamina, effort
            player.recovery, player.capacity = recovery, capacity

    def play(self, frame: Frame) -> State:
        """Apply the frame's changes and commands, and play its cycle."""
        pitch, calls = self._pitch, self._calls
        calls.dropped = calls.ended = False
        self._change(frame.set)
        for name, sent in zip(self._names, self._orders):
            _write_order(sent, frame.cmd.get(name))
        self._program(_Act.CYCLE.value, int(self._keepaway))
        if calls.ended and NEW_EPISODE in frame.ref:  # the places are the referee's own draws
            for player, (x, y, *_) in zip(pitch.players, frame.p):
                if is_starting_place(pitch.parameters, player.side, complex(x, y)):
                    player.position = complex(x, y)
        position, velocity = column(pitch.players, "position"), column(pitch.players, "velocity")
        others = (column(pitch.players, name) for name in ("angle", *PLAYER_FIELDS[5:]))
        return State(
            t=int(pitch.play.cycle),
            mode=Mode(pitch.play.mode).name.lower(),
            ball=np.array([pitch.ball.position, pitch.ball.velocity]).view(float),
            players=np.column_stack(
                [position.real, position.imag, velocity.real, velocity.imag, *others]
            ),
            calls=[DROP_BALL] * int(calls.dropped) + [NEW_EPISODE] * int(calls.ended),
        )

    def _change(self, changes: Changes) -> None:
        if changes.ball:
            self._place_ball(*changes.ball)
        for name, motion in (changes.model_extra or {}).items():
            self._place_player(self._names.index(name), *motion)
        if changes.recover:
            for player in self._pitch.players:
                refresh(player, self._pitch.parameters)
        if changes.mode == DROP_BALL:
            self._program(_Act.DROP_BALL.value, 0)
        elif changes.mode:
            self._pitch.play.mode = _MODES[changes.mode]

    def _place_ball(self, x: float, y: float, vx: float, vy: float) -> None:
        self._pitch.ball.position, self._pitch.ball.velocity = complex(x, y), complex(vx, vy)

    def _place_player(self, index: int, *motion: float) -> None:
        x, y, vx, vy, angle = motion
        player = self._pitch.players[index]
        player.position, player.velocity = complex(x, y), complex(vx, vy)
        face(player, angle)


def _write_order(sent: _Sent, order: Order | None) -> None:
    if order is None:
        sent.verb = Verb.WAIT
        return
    word, numbers = order[0], [*order[1:], 0.0]
    sent.verb = Verb[word.removesuffix("_legs").upper()]
    if word == "move":
        sent.target = complex(numbers[0], numbers[1])
    elif word in ("turn", "tackle", "catch"):
        sent.angle = numbers[0]
    else:
        sent.power, sent.angle = numbers[:2]
        sent.right_power, sent.right_angle = numbers[2:4] if word == "dash_legs" else numbers[:2]
