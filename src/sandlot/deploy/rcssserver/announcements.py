"""Follows the real referee's calls, some of which the simulator's referee never makes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sandlot.engines.rcss.messages import Message, referee_call
from sandlot.engines.rcss.pitch import LEFT, MODES, NOBODY, Footballer, Mode, Play
from sandlot.jit.records import Records, quick

NEW_EPISODE = "training Keepaway"
_STAND_INS = {
    "goalie_catch_ball": "free_kick",
    "penalty_kick": "free_kick",
    **dict.fromkeys(("foul_push", "illegal_defense"), "free_kick_fault"),
    **dict.fromkeys(("foul_multiple_attack", "foul_ballout"), "free_kick_fault"),
}
_SHOOT_OUT = re.compile(r"penalty_(onfield|setup|ready|taken|miss|score)_([lr])")


class Penalties(NamedTuple):
    """A shoot-out, as the world's first side sees it."""

    score: tuple[int, int]
    """For and against."""
    outcome: str
    """`won`, `lost`, `drawn` or `unfinished`. The server may settle a level one by a coin."""


class Announcements:
    """Keeps `play`. `left` is the server's letter for the world's first side."""

    def __init__(self, play: Play, players: Records[Footballer], left: str) -> None:
        self.play, self.left, self.time, self._episode_time = quick(play), left, 0, -1
        self._goalies = {int(it.side): seat for seat, it in enumerate(players) if it.goalie}
        self.shoot_out, self.shooting, self.attempts = "", NOBODY, [0, 0]
        """Its phase, whose turn it is, and how many each side has begun."""
        self.shoot_out_end = ""
        self.sent_off = set[tuple[int, int]]()
        """Sides and shirt numbers."""
        self._converted, self._outcome = [set[int](), set[int]()], "unfinished"
        """The attempts that scored, by side: `fullstate` repeats a call for many cycles."""
        self._caught_by = NOBODY
        play.mode = Mode.BEFORE_KICK_OFF

    def follow(self, inbox: Sequence[Message]) -> bool:
        """A cycle's messages. True if a new episode of keepaway has begun in it."""
        self.play.steps += 1
        heard, began = ((it.time, referee_call(it)) for it in inbox if it.kind == "hear"), False
        for time, call in dict.fromkeys(heard):
            if call is not None and time is not None and (time >= self.time or time == 0):
                self.hear(call)
                if call.startswith(NEW_EPISODE) and time > self._episode_time:
                    began, self._episode_time = True, time
        times = [it.time for it in inbox if it.kind == "sense_body" and it.time]
        self.time = min(times, default=self.time)
        return began

    def side(self, letter: str) -> int:
        return int(letter != self.left)

    def penalties(self) -> Penalties | None:
        ours, theirs = map(len, self._converted)
        return Penalties((ours, theirs), self._outcome) if self.shoot_out else None

    def hear(self, call: str) -> None:
        play = self.play
        if goal := re.fullmatch(r"goal_([lr])_(\d{1,3})", call):
            name = "goals_left" if self.side(goal[1]) == LEFT else "goals_right"
            setattr(play, name, int(goal[2]))
            call = f"goal_{goal[1]}"
        if shot := _SHOOT_OUT.fullmatch(call):
            self._hear_shoot_out(*shot.groups())
            return
        if card := re.fullmatch(r"red_card_([lr])_(\d\d?)", call):
            self.sent_off.add((self.side(card[1]), int(card[2])))
        name, _, letter = call.rpartition("_")
        if name == "penalty_winner":
            self._outcome = "won" if self.side(letter) == LEFT else "lost"
        elif call == "penalty_draw":
            self._outcome = "drawn"
        if name == "goalie_catch_ball":
            self._caught_by = self.side(letter)
        known = MODES.get(f"{_STAND_INS[name]}_{letter}" if name in _STAND_INS else call)
        if known is not None:
            self._enter(known[0], self.side(letter) if letter in ("l", "r") else NOBODY)

    def _hear_shoot_out(self, phase: str, letter: str) -> None:
        if phase == "onfield":
            self.shoot_out_end = letter
            return
        if phase == "setup" and (self.shoot_out, self.shooting) != (phase, self.side(letter)):
            self.attempts[self.side(letter)] += 1
        if phase == "score":
            self._converted[self.side(letter)].add(self.attempts[self.side(letter)])
        self.shoot_out, self.shooting = phase, self.side(letter)
        self._enter(Mode.PLAY_ON, NOBODY)

    def _enter(self, mode: Mode, side: int) -> None:
        play = self.play
        if (play.mode, play.side) != (mode, side):
            play.mode, play.side, play.steps = mode, side, 0
        if mode != Mode.FREE_KICK:
            self._caught_by = NOBODY
        play.holder = self._goalies.get(side, NOBODY) if self._caught_by == side else NOBODY
