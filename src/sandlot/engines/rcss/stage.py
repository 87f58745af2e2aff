"""A pitch that takes its state and commands from a recording's lines."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from sandlot.engines.rcss.calls import ball_is_stuck, call, change_mode, drop_ball
from sandlot.engines.rcss.clearing import BOTH_SIDES, clear_from_ball
from sandlot.engines.rcss.commands import Order, Verb, command_of, obey
from sandlot.engines.rcss.cycle import advance, recuperate
from sandlot.engines.rcss.keepaway_referee import Verdict, is_starting_place, judge, line_up
from sandlot.engines.rcss.pitch import (
    LEFT,
    MODES,
    RIGHT,
    Mode,
    Pitch,
    face,
    mode_name,
    new_pitch,
    refresh,
    substitute,
)
from sandlot.engines.rcss.player_types import PlayerType
from sandlot.engines.rcss.recording import PLAYER_FIELDS, Changes, Frame, Recording, Sent
from sandlot.engines.rcss.referee import finish_cycle, kick_off, obey_under_referee
from sandlot.engines.rcss.sense_replay import SenseReplay
from sandlot.errors import SandlotError
from sandlot.jit.decorators import inline
from sandlot.jit.program import Program
from sandlot.jit.records import Doubles, Integers, Records, column
from sandlot.maths.streams import Stream

NEW_EPISODE = "training Keepaway 1"
DROP_BALL = "drop_ball"

_NOISES = ("ball_rand", "player_rand", "kick_rand")


class _Referee(IntEnum):
    NONE = 0
    KEEPAWAY = 1
    MATCH = 2


class State(NamedTuple):
    """What a line of a recording holds."""

    t: int
    mode: str
    score: tuple[int, int]
    ball: Doubles
    players: Doubles
    calls: list[str]


@inline
def _play_cycle(
    referee: int, unused: int, pitch: Pitch, orders: Records[Order], stream: Stream
) -> int:
    """Returns whether an episode of keepaway has ended."""
    for index in range(len(orders)):
        command = command_of(orders[index])
        if referee == _Referee.MATCH:
            obey_under_referee(pitch, index, command, stream)
        else:
            obey(pitch, index, command, stream)
    if referee == _Referee.MATCH:
        finish_cycle(pitch, stream)
        return 0
    advance(pitch, stream)
    if referee == _Referee.KEEPAWAY and ball_is_stuck(pitch):
        drop_ball(pitch, stream)
    ended = referee == _Referee.KEEPAWAY and judge(pitch) != Verdict.PLAY_ON
    if ended:
        line_up(pitch, stream)
    recuperate(pitch)
    return int(ended)


def check_replayable(recording: Recording) -> None:
    path = recording.path
    if any(getattr(recording.parameters, name) for name in _NOISES):
        raise SandlotError(
            f"{path} has noise, so cannot be replayed: set {', '.join(_NOISES)} to 0."
        )
    for mode in (recording.frames[0].mode, *(frame.set.mode for frame in recording.frames)):
        if mode is not None and mode not in MODES:
            raise SandlotError(f"{path} sets the play mode {mode!r}, which Sandlot does not have.")


class Stage:
    def __init__(self, recording: Recording) -> None:
        header, start = recording.header, recording.frames[0]
        self._names, self._referee = header.players, _Referee.NONE
        if header.referee:
            self._referee = _Referee.KEEPAWAY if recording.is_keepaway else _Referee.MATCH
        self.pitch = pitch = new_pitch(recording.parameters, len(self._names), 0)
        for name, player in zip(self._names, pitch.players):
            player.side, player.goalie = LEFT if name[0] == "l" else RIGHT, name in header.goalies
        self._types = {it.id: PlayerType.one(**it.model_dump()) for it in header.types}
        self._orders, self._stream = Order.many(len(self._names)), Stream.one()
        self._program = Program(
            "rcssserver's rules", _play_cycle, pitch, self._orders, self._stream
        )
        self.copy(start)
        play = pitch.play
        play.cycle, (play.mode, play.side) = start.t, MODES[start.mode]
        play.goals_left, play.goals_right = start.score
        # The first line-up comes at cycle 0, and the anchor has followed the ball by cycle 1.
        play.anchor = play.last_ball = pitch.ball.position
        play.stuck_cycles = start.t - 1

    def copy(self, frame: Frame) -> None:
        """Take over the bodies' state. What the recording does not show is kept."""
        self._place_ball(*frame.ball)
        for index, row in ((index, it) for index, it in enumerate(frame.p) if it):
            *motion, stamina, effort, recovery, capacity = row
            self._place_player(index, *motion)
            player = self.pitch.players[index]
            player.stamina, player.effort = stamina, effort
            player.recovery, player.capacity = recovery, capacity

    def play(self, frame: Frame, sense: SenseReplay | None) -> State:
        """Apply the frame's changes and commands, and play its cycle."""
        pitch = self.pitch
        pitch.play.drop_balls = 0
        self._change(frame.set)
        for name, sent in zip(self._names, self._orders):
            _write_order(sent, frame.cmd.get(name))
        if sense:
            sense.gesture(frame)
        cards = column(pitch.players, "cards").copy()
        ended = self._program(self._referee.value)
        if ended and NEW_EPISODE in frame.ref:  # the places are the referee's own draws
            for player, (x, y, *_) in zip(pitch.players, filter(None, frame.p)):
                if is_starting_place(pitch.parameters, player.side, complex(x, y)):
                    player.position = complex(x, y)
        position, velocity = column(pitch.players, "position"), column(pitch.players, "velocity")
        others = (column(pitch.players, name) for name in ("angle", *PLAYER_FIELDS[5:]))
        return State(
            t=int(pitch.play.cycle),
            mode=mode_name(pitch.play),
            score=(int(pitch.play.goals_left), int(pitch.play.goals_right)),
            ball=np.array([pitch.ball.position, pitch.ball.velocity]).view(float),
            players=np.column_stack(
                [position.real, position.imag, velocity.real, velocity.imag, *others]
            ),
            calls=[DROP_BALL] * int(pitch.play.drop_balls)
            + [NEW_EPISODE] * ended
            + self._cards_since(cards),
        )

    def _cards_since(self, before: Integers) -> list[str]:
        return [
            f"{colour}_card_{name[0]}_{name[1:]}"
            for name, player, cards in zip(self._names, self.pitch.players, before)
            for colour in ("yellow", "red")[: player.cards * (player.cards > cards)]
        ]

    def _change(self, changes: Changes) -> None:
        for name, number in changes.types.items():
            player = self.pitch.players[self._names.index(name)]
            substitute(player, self._types[number], self.pitch.parameters)
        if changes.ball:
            self._place_ball(*changes.ball)
        for name, motion in (changes.model_extra or {}).items():
            self._place_player(self._names.index(name), *motion)
        if changes.recover:
            for player in self.pitch.players:
                refresh(player, self.pitch.parameters)
        if changes.mode:
            self._set_mode(*MODES[changes.mode])

    def _set_mode(self, mode: Mode, side: int) -> None:
        pitch = self.pitch
        pitch.play.drop_balls += mode == Mode.DROP_BALL
        if mode in (Mode.PLAY_ON, Mode.DROP_BALL) or self._referee == _Referee.NONE:
            change_mode(pitch, mode, side)
            if mode == Mode.DROP_BALL and self._referee != _Referee.NONE:
                clear_from_ball(pitch, BOTH_SIDES, self._stream)
        elif mode == Mode.KICK_OFF:
            kick_off(pitch, side, self._stream)
        else:
            call(pitch, mode, side, pitch.ball.position, self._stream)

    def _place_ball(self, x: float, y: float, vx: float, vy: float) -> None:
        self.pitch.ball.position, self.pitch.ball.velocity = complex(x, y), complex(vx, vy)

    def _place_player(self, index: int, *motion: float) -> None:
        x, y, vx, vy, angle = motion
        player = self.pitch.players[index]
        player.position, player.velocity = complex(x, y), complex(vx, vy)
        face(player, angle)


def _write_order(sent: Order, order: Sent | None) -> None:
    if order is None:
        sent.verb = Verb.WAIT
        return
    word, numbers = order[0], [*order[1:], 0.0]
    sent.verb = Verb[word.removesuffix("_legs").upper()]
    if word == "move":
        sent.target = complex(numbers[0], numbers[1])
    elif word in ("turn", "tackle", "catch"):
        sent.angle, sent.power = numbers[:2]
    else:
        sent.power, sent.angle = numbers[:2]
        sent.right_power, sent.right_angle = numbers[2:4] if word == "dash_legs" else numbers[:2]
