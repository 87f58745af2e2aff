"""One player on the server: it reads only its own messages, and words its own commands."""

import math
import re
from collections.abc import Sequence

import numpy as np

from sandlot.deploy.rcssserver.announcements import Announcements
from sandlot.deploy.rcssserver.remote import RemoteRules
from sandlot.deploy.rcssserver.shoot_out import ShootOut
from sandlot.engines.rcss import messages
from sandlot.engines.rcss.commands import command_of, keep
from sandlot.engines.rcss.flags import flags
from sandlot.engines.rcss.messages import Message, Names
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.percepts import SILENCE, Width
from sandlot.engines.rcss.pitch import LEFT, NOBODY, OFF_THE_PITCH, RIGHT, Play
from sandlot.engines.rcss.player_types import PlayerType
from sandlot.jit.records import column, quick
from sandlot.worlds.football.sight import snapshot
from sandlot.worlds.soccer.rules import SoccerRules

_TACKLING_CYCLES = 5
"""`fullstate` does not say how long another's tackle has left."""
_SUBSTITUTION = re.compile(r"\(change_player_type (\d\d?) (\d\d?)\)")


def seats_by_shirt(rules: RemoteRules) -> list[list[int]]:
    """[side, shirt number - 1]"""
    sides, order = (
        column(rules.game.pitch.players, "side"),
        -1 if isinstance(rules.game, SoccerRules) else 1,
    )
    return [np.flatnonzero(sides == side)[::order].tolist() for side in (LEFT, RIGHT)]


class Client:
    """A soccer team is the world's left one. If the server has it right, the pitch is turned."""

    def __init__(self, rules: RemoteRules, side: int, team: str, letter: str, number: int) -> None:
        """`letter` and `number` are the side and the shirt that the server has given it."""
        game, self._seats, self._side = rules.game, seats_by_shirt(rules), side
        self.seat = seat = self._seat(side, number)
        self._known, self._wire = snapshot(game.sight, game.pitch, seat), quick(rules.wires[seat])
        self._percept, viewer = quick(game.sight.percepts[seat]), game.sight.viewers[seat]
        self._order, self._gesture = quick(viewer.order), quick(viewer.gesture)
        self._imposed = rules.wires[seat].imposed
        self._wire.ours, self._team = True, team
        left = letter if side == LEFT else {"l": "r", "r": "l"}[letter]
        self.calls = Announcements(Play.one(), game.pitch.players, left)
        self._shoot_out = (
            ShootOut(self.calls, number, game.minds[seat])
            if isinstance(game, SoccerRules)
            else None
        )
        self.server: dict[str, float] = {}
        self._types, self._type_of = dict[float, dict[str, float]](), dict[int, float]()
        self._names: dict[float, Names] = {}
        self._neck_turns: int | None = None
        self._felt, self._attention = "", NOBODY
        self.cycles = self.missed = self.errors = 0
        self.has_fullstate = False

    def read(self, inbox: Sequence[Message]) -> None:
        self.calls.follow(inbox)
        latest = {message.kind: message for message in inbox}
        if latest.keys() & {"server_param", "player_type", "change_player_type"}:
            self._learn_parameters(inbox)
        self.errors += sum(message.kind == "error" for message in inbox)
        knows_all = self._wire.knows_all = "fullstate" in latest and self._show(latest["fullstate"])
        self.has_fullstate |= knows_all
        sensed = [it for it in inbox if it.kind != "see" or not knows_all]
        if (
            neck_turns := messages.write_percept(self._percept, sensed, self._names_now())
        ) is not None:
            self._count_missed(sum(it.kind == "sense_body" for it in inbox), neck_turns)
            self._felt = latest["sense_body"].text
        percept, play = self._percept, self.calls.play
        percept.mode, percept.side, percept.steps = play.mode, play.side, play.steps
        percept.cycle, percept.holder = self.calls.time, play.holder

    def impose(self) -> None:
        """The command, if it is not for the world's own skills to give."""
        if self._shoot_out and self.calls.shoot_out:
            command = self._shoot_out.command(self._known)
            self._wire.is_imposed = command is not None
            if command is not None:
                keep(command, self._imposed)

    def words(self) -> str:
        gesture, text = self._gesture, messages.command_text(command_of(self._order))
        text += f"(turn_neck {gesture.neck_turn if math.isfinite(gesture.neck_turn) else 0:.1f})"
        if self.has_fullstate:
            return text
        if f" {(width := Width(gesture.width).name.lower())})" not in self._felt:
            text += f"(change_view {width})"
        if gesture.attention not in (NOBODY, self._attention):
            self._attention = int(gesture.attention)
            text += f"(attentionto our {self._seats[self._side].index(self._attention) + 1})"
        elif gesture.attention != self._attention:
            self._attention, text = NOBODY, f"{text}(attentionto off)"
        is_silent = gesture.message == SILENCE
        return text if is_silent else f'{text}(say "{messages.word_of(int(gesture.message))}")'

    def _count_missed(self, cycles: int, neck_turns: int) -> None:
        """A player turns its neck in every cycle, and the server counts those that it was given."""
        if self._neck_turns is not None and self.calls.time > 0:
            self.cycles += cycles
            self.missed += max(0, cycles - (neck_turns - self._neck_turns))
        self._neck_turns = neck_turns

    def _learn_parameters(self, inbox: Sequence[Message]) -> None:
        for message in inbox:
            given = messages.settings(message)
            if message.kind == "server_param":
                self.server, self._names = given, {}
                for name in given.keys() & set(Parameters.dtype.names or ()):
                    setattr(self._known.parameters, name, given[name])
            elif message.kind == "player_type" and "id" in given:
                self._types[given["id"]] = given
            elif found := _SUBSTITUTION.fullmatch(message.text):
                self._type_of[self._seat(self._side, int(found[1]))] = float(found[2])
        for seat, belief in enumerate(self._known.players):
            given = self._types.get(self._type_of.get(seat, 0.0), {})
            for name in given.keys() & set(PlayerType.dtype.names or ()):
                setattr(belief.type, name, given[name])

    def _seat(self, side: int, number: int) -> int:
        return self._seats[side][number - 1] if 1 <= number <= len(self._seats[side]) else NOBODY

    def _turning(self) -> float:
        """In a shoot-out, both sides shoot at one goal."""
        calls = self.calls
        if calls.shoot_out and calls.shoot_out_end:
            return 1.0 if (calls.shoot_out_end == "r") == (calls.shooting == LEFT) else -1.0
        return 1.0 if calls.left == "l" else -1.0

    def _names_now(self) -> Names:
        if (turning := self._turning()) not in self._names:
            places = flags(float(self._known.parameters.goal_width))
            turned = {name: place * turning for name, place in places.items()}
            self._names[turning] = Names(self._team, self._side, self._seat, turned)
        return self._names[turning]

    def _show(self, message: Message) -> bool:
        if (state := messages.full_state(message)) is None:
            return False
        mode, position, velocity, players = state
        self.calls.hear(mode)
        ball, table, turning = self._known.ball, np.asarray(self._known.players), self._turning()
        ball.position, ball.velocity = turning * position, turning * velocity
        seats = [self._seat(self.calls.side(it.side), it.number) for it in players]
        shown = [it for it, seat in zip(players, seats) if seat != NOBODY]
        seats = [seat for seat in seats if seat != NOBODY]
        table["position"] = OFF_THE_PITCH
        for name in ("position", "velocity"):
            table[name][seats] = [turning * getattr(it, name) for it in shown]
        for name in ("goalie", "stamina", "effort"):
            table[name][seats] = [getattr(it, name) for it in shown]
        table["angle"][seats] = [it.angle + 90.0 - 90.0 * turning for it in shown]
        table["frozen"][seats] = [_TACKLING_CYCLES * it.tackling for it in shown]
        return True
