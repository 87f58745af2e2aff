"""A side on the server: writes its messages into the players' senses, and words their commands."""

import re
from collections.abc import Sequence

import numpy as np

from sandlot.core.world import Seat
from sandlot.deploy.rcssserver import messages
from sandlot.deploy.rcssserver.announcements import NEW_EPISODE, Announcements
from sandlot.deploy.rcssserver.locating import flags
from sandlot.deploy.rcssserver.messages import Message, Seen
from sandlot.deploy.rcssserver.remote import RemoteRules, Task, serve_side
from sandlot.deploy.rcssserver.shoot_out import ShootOut
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.pitch import LEFT, NOBODY, RIGHT
from sandlot.jit.program import Program
from sandlot.jit.records import Records, column
from sandlot.worlds.football.memory import NOWHERE, Sighting, Thing
from sandlot.worlds.football.sight import MOST_SIGHTINGS, snapshot
from sandlot.worlds.soccer.rules import SoccerRules

_PLAYER = re.compile(r'[pP](?: "([^"]*)"(?: (\d\d?)( goalie)?)?)?')
_REGION = {"keepaway_length", "keepaway_width"}
_TACKLING_CYCLES = 5
"""`fullstate` does not say how long another's tackle has left."""


class Side:
    """A soccer team is the world's left one. If the server has it right, the pitch is turned."""

    def __init__(
        self, rules: RemoteRules, seats: Records[Seat], own: Sequence[int], team: str
    ) -> None:
        self._rules, self._pitch, self._sight = rules, rules.game.pitch, rules.game.sight
        self._serve = Program("the client", serve_side, rules, seats)
        self._team, self._is_soccer = team, isinstance(rules.game, SoccerRules)
        self.side = int(self._pitch.players[own[0]].side)
        sides = column(self._pitch.players, "side")
        order = -1 if self._is_soccer else 1
        self._seats = [np.flatnonzero(sides == side)[::order].tolist() for side in (LEFT, RIGHT)]
        """[side, shirt number - 1]"""
        self.own: list[int] = self._seats[self.side]
        self.calls = Announcements(self._pitch, "l")
        self._shoot_out = ShootOut(self.calls)
        self._flags = flags(self._pitch.parameters.goal_width)
        self._types = dict[float, dict[str, float]]()
        self._type_of, self._server = dict[int, float](), dict[str, float]()
        self.time, self._episode_time = 0, -1
        self._neck_turns: dict[int, float] = {}
        self.cycles = self.missed = self.errors = 0
        self.has_fullstate = False
        column(rules.wires, "ours")[self.own] = True
        self._serve(Task.FORGET.value)

    def place(self, letter: str) -> None:
        """Take the side that the server has given."""
        self.calls.left = letter if self.side == LEFT else {"l": "r", "r": "l"}[letter]

    @property
    def server_is_keepaway(self) -> bool | None:
        return bool(self._server["keepaway"]) if "keepaway" in self._server else None

    @property
    def server_region(self) -> set[float]:
        """The lengths of its keepaway region's sides."""
        return {self._server[it] for it in self._server.keys() & _REGION}

    def is_playing(self, seat: int) -> bool:
        """One of ours, and not sent off."""
        return bool(self._rules.wires[seat].ours)

    def perceive(self, inboxes: Sequence[Sequence[Message]]) -> bool:
        """Take in a cycle, by shirt number. True if a new episode of keepaway has begun in it."""
        self._pitch.play.steps += 1
        began = self._hear_referee(inboxes)
        if began:
            self._serve(Task.FORGET.value)
        self._remove_sent_off()
        for seat, inbox in zip(self.own, inboxes):
            self._read(seat, inbox)
        shown = [it for inbox in inboxes for it in inbox if it.kind == "fullstate"]
        knows_all = bool(shown) and self._show(
            max(shown, key=lambda it: (it.time or 0, len(it.text)))
        )
        self.has_fullstate |= knows_all
        self._serve((Task.KNOW_ALL if knows_all else Task.SEE).value)
        return began

    def act(self) -> list[str]:
        """What each player sends, by shirt number."""
        if self.calls.shoot_out and isinstance(self._rules.game, SoccerRules):
            self._impose_shoot_out(self._rules.game)
        self._serve(Task.ACT.value)
        sent = []
        for seat in self.own:
            wire = self._rules.wires[seat]
            head = self._sight.heads[seat]
            ball = self._sight.balls[seat]
            text = messages.command_text(wire.verb, wire.power, wire.angle, wire.target)
            text += f"(turn_neck {np.nan_to_num(head.neck_turn):.1f})"
            speaks = head.speaks and not self.has_fullstate
            sent.append(text + (messages.say_ball(ball.position, ball.velocity) if speaks else ""))
        return sent

    def _impose_shoot_out(self, game: SoccerRules) -> None:
        seats = list(filter(self.is_playing, self.own))
        self._shoot_out.choose_taker(self._pitch, seats)
        for seat in seats:
            wire, known = self._rules.wires[seat], snapshot(self._sight, self._pitch, seat)
            command = self._shoot_out.command(known, game.minds[seat])
            wire.imposed = command is not None
            if command is not None:
                wire.verb, wire.power, wire.angle = command.verb, command.power, command.angle

    def _remove_sent_off(self) -> None:
        """Otherwise the others would pass to where they last saw it, and leave it the ball."""
        beliefs = column(self._sight.players, "position").reshape(len(self._pitch.players), -1)
        for side, number in self.calls.sent_off:
            if (seat := self._seat(side, number)) != NOBODY:
                self._rules.wires[seat].ours = False
                beliefs[:, seat] = self._pitch.players[seat].position = NOWHERE

    def _hear_referee(self, inboxes: Sequence[Sequence[Message]]) -> bool:
        """All hear the same, so a call that one player missed is taken from another."""
        heard = (
            (it.time, messages.referee_call(it))
            for box in inboxes
            for it in box
            if it.kind == "hear"
        )
        began = False
        for time, call in dict.fromkeys(heard):
            if call is None or time is None or time < self.time:
                continue
            self.calls.hear(call)
            if call.startswith(NEW_EPISODE) and time > self._episode_time:
                began, self._episode_time = True, time
        return began

    def _read(self, seat: int, inbox: Sequence[Message]) -> None:
        wire, head = self._rules.wires[seat], self._sight.heads[seat]
        wire.felt = head.looked = head.heard = head.bumped = False
        head.sightings = 0
        head.neck += head.neck_turn
        latest = {message.kind: message for message in inbox}
        for message in inbox:
            if message.kind == "hear" and (ball := messages.heard_ball(message)):
                head.heard, (head.heard_position, head.heard_velocity) = True, ball
            elif message.kind in ("server_param", "player_type", "change_player_type"):
                self._learn_parameters(message)
            self.errors += message.kind == "error"
        if "sense_body" in latest:
            self._feel(seat, latest["sense_body"], sum(it.kind == "sense_body" for it in inbox))
        if "see" in latest and "fullstate" not in latest:
            rows = [
                row for seen in messages.objects(latest["see"]) if (row := self._sighting(seen))
            ]
            head.looked, head.sightings = True, min(len(rows), MOST_SIGHTINGS)
            room = np.asarray(self._sight.sightings)[seat * MOST_SIGHTINGS :]
            room[: head.sightings] = np.array(rows[: head.sightings], Sighting.dtype)

    def _feel(self, seat: int, message: Message, cycles: int) -> None:
        if (felt := messages.feeling(message)) is None:
            return
        wire = self._rules.wires[seat]
        me = self._sight.players[seat * (len(self._pitch.players) + 1)]
        wire.felt, wire.speed, wire.direction = True, felt.speed, felt.direction
        me.stamina, me.effort = felt.stamina, max(felt.effort, 0.1)
        me.frozen = int(max(felt.tackle_cycles, felt.fouled_cycles))
        head, self.time = self._sight.heads[seat], message.time or self.time
        head.neck, head.bumped = felt.neck, felt.bumped_ball
        # A player turns its neck in every cycle, and the server counts those that it was given.
        if seat in self._neck_turns and self.time > 0:
            self.cycles += cycles
            self.missed += int(max(0.0, cycles - (felt.neck_turns - self._neck_turns[seat])))
        self._neck_turns[seat] = felt.neck_turns

    def _learn_parameters(self, message: Message) -> None:
        given = messages.settings(message)
        if message.kind == "server_param":
            self._server = given
        elif message.kind == "player_type" and "id" in given:
            self._types[given["id"]] = given
        elif found := re.fullmatch(r"\(change_player_type (\d\d?) (\d\d?)\)", message.text):
            self._type_of[self._seat(self.side, int(found[1]))] = float(found[2])
        table = np.asarray(self._sight.parameters)
        for seat in self.own:
            values = self._server | self._types.get(self._type_of.get(seat, 0.0), {})
            for name in values.keys() & set(Parameters.dtype.names or ()):
                table[name][seat] = values[name]
        self._flags = flags(table["goal_width"][self.own[0]])

    def _seat(self, side: int, number: int) -> int:
        return self._seats[side][number - 1] if 1 <= number <= len(self._seats[side]) else NOBODY

    def _turning(self) -> float:
        """In a shoot-out, both sides shoot at one goal."""
        calls = self.calls
        if calls.shoot_out and calls.shoot_out_end:
            return 1.0 if (calls.shoot_out_end == "r") == (calls.shooting == LEFT) else -1.0
        return 1.0 if calls.left == "l" else -1.0

    def _sighting(self, seen: Seen) -> tuple[object, ...] | None:
        """In the order of `Sighting`'s fields, which is backwards."""
        thing, side, who, goalie, place = Thing.BALL, NOBODY, NOBODY, False, 0j
        if seen.name in self._flags:
            thing, place = Thing.FLAG, self._flags[seen.name] * self._turning()
        elif player := _PLAYER.fullmatch(seen.name):
            thing, goalie = Thing.PLAYER, bool(player[3])
            if player[1] is not None:
                side = self.side if player[1] == self._team else 1 - self.side
                who = self._seat(side, int(player[2] or 0))
        elif seen.name not in ("b", "B"):
            return None
        distance, direction, away, across, body, *_ = *seen.numbers, 0.0, 0.0, 0.0
        has_rates = len(seen.numbers) >= 4
        return (place, body, across, away, has_rates, direction, distance, goalie, who, side, thing)

    def _show(self, message: Message) -> bool:
        if (state := messages.full_state(message)) is None:
            return False
        mode, position, velocity, players = state
        self.calls.hear(mode)
        pitch, turning = self._pitch, self._turning()
        pitch.ball.position, pitch.ball.velocity = turning * position, turning * velocity
        table = np.asarray(pitch.players)
        seats = [self._seat(self.calls.side(it.side), it.number) for it in players]
        shown = [it for it, seat in zip(players, seats) if seat != NOBODY]
        seats = [seat for seat in seats if seat != NOBODY]
        table["position"] = NOWHERE
        for name in ("position", "velocity"):
            table[name][seats] = [turning * getattr(it, name) for it in shown]
        for name in ("goalie", "stamina", "effort"):
            table[name][seats] = [getattr(it, name) for it in shown]
        table["angle"][seats] = [it.angle + 90.0 - 90.0 * turning for it in shown]
        table["frozen"][seats] = [_TACKLING_CYCLES * it.tackling for it in shown]
        return True
