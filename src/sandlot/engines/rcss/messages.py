"""The server's text, as values. Whatever is cut short, unknown or out of range reads as nothing."""

import re
import string
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from sandlot.engines.rcss.commands import Command, Verb
from sandlot.engines.rcss.percepts import SILENCE, Mark, Percept, Sighting
from sandlot.engines.rcss.pitch import NOBODY

_NUMBER = r"(-?\d{1,6}(?:\.\d+)?(?:e-\d{1,3})?)"
_FOUR = " ".join([_NUMBER] * 4)
_HEAD = re.compile(r"\((\w+)(?: (\d{1,9})(?=[ )]))?")
_SETTING = re.compile(rf"\((\w+) {_NUMBER}\)")
_BODY = re.compile(
    rf"\(stamina {_NUMBER} {_NUMBER}.*?\(speed {_NUMBER} {_NUMBER}\) \(head_angle {_NUMBER}\)"
    r".*?\(turn_neck (\d{1,9})\).*?\(tackle \(expires (\d{1,4})\).*?\(charged (\d{1,4})\)"
)
_PLACE = rf"(?!-){_NUMBER} {_NUMBER}(?=[ )])"
_RATES = rf"(?: {_NUMBER} {_NUMBER}(?: {_NUMBER})?(?=[ )]))?"
_SEEN_FLAG = re.compile(rf"\(\(([fg] [^()]+)\) {_PLACE}")
_SEEN_BALL = re.compile(rf"\(\([bB]\) {_PLACE}{_RATES}")
_SEEN_PLAYER = re.compile(
    rf'\(\([pP](?: "([^"]*)"(?: (\d\d?)( goalie)?)?)?\) {_PLACE}{_RATES}[^()tk]*([tk]?)\)'
)
_BALL = re.compile(rf"\(\(b\) {_FOUR}\)")
_PLAYER = re.compile(
    rf"\(\(p ([lr]) (\d\d?) (g )?\d+\) {_FOUR} {_NUMBER} .*?"
    rf"\(stamina {_NUMBER} {_NUMBER} [^()]*\)( t)?"
)
_LETTERS = string.digits + string.ascii_letters + "().+-*/?<>_ "
_SAID = re.compile(rf'\(hear \d+ -?\d+ our (\d\d?) "([{re.escape(_LETTERS)}]{{1,10}})"\)')
_MARKS = {"": Mark.NONE, "t": Mark.TACKLING, "k": Mark.KICKED}


class Message(NamedTuple):
    kind: str
    time: int | None
    text: str


class Shown(NamedTuple):
    """A player in `fullstate`."""

    side: str
    number: int
    goalie: bool
    position: complex
    velocity: complex
    angle: float
    stamina: float
    effort: float
    tackling: bool


class Names(NamedTuple):
    """What the names in one player's messages stand for."""

    team: str
    side: int
    seat: Callable[[int, int], int]
    """From a side and a shirt number; or `NOBODY`."""
    flags: dict[str, complex]


def read(datagram: bytes) -> Message | None:
    text = datagram.decode("ascii", "replace").rstrip("\0\n")
    head = _HEAD.match(text)
    if not head or not text.endswith(")"):
        return None
    return Message(head[1], int(head[2]) if head[2] else None, text)


def settings(message: Message) -> dict[str, float]:
    return {name: float(value) for name, value in _SETTING.findall(message.text)}


def write_percept(percept: Percept, inbox: Sequence[Message], names: Names) -> int | None:
    """From a cycle's messages, less the referee's. Returns the server's count of its neck turns."""
    latest = {message.kind: message.text for message in inbox}
    percept.message, percept.speaker = SILENCE, NOBODY
    for said in (_SAID.fullmatch(it.text) for it in inbox if it.kind == "hear"):
        if said and (speaker := names.seat(names.side, int(said[1]))) != NOBODY:
            percept.message, percept.speaker = number_of(said[2]), speaker
    percept.looked = "see" in latest
    _write_look(percept, latest.get("see", ""), names)
    felt = _BODY.search(latest.get("sense_body", ""))
    percept.felt, percept.bumped = bool(felt), "(ball)" in latest.get("sense_body", "")
    if not felt:
        return None
    *body, neck_turns, tackling, fouled = map(float, felt.groups())
    percept.stamina, percept.effort, percept.speed, percept.direction, percept.neck = body
    percept.frozen, percept.cards = int(max(tackling, fouled)), "(card yellow)" in felt.string
    return int(neck_turns)


def _write_look(percept: Percept, text: str, names: Names) -> None:
    ball = _SEEN_BALL.search(text)
    if ball:
        percept.ball = np.array(_sighting(NOBODY, NOBODY, False, *ball.groups("")), Sighting.dtype)  # type: ignore[assignment]
    players = []
    for team, number, goalie, *rest in _SEEN_PLAYER.findall(text):
        side = NOBODY if not team else names.side if team == names.team else 1 - names.side
        who = names.seat(side, int(number)) if number else NOBODY
        players.append(_sighting(side, who, bool(goalie), *rest))
    flags = [
        (float(direction), float(distance), names.flags[name])
        for name, distance, direction in _SEEN_FLAG.findall(text)
        if name in names.flags
    ]
    percept.sees_ball = bool(ball)
    percept.player_count = _fill(percept.players, players)
    percept.flag_count = _fill(percept.landmarks, flags)


def _sighting(side: int, who: int, goalie: bool, *words: str) -> tuple[Any, ...]:
    """In the order of the record's fields, which is backwards."""
    distance, direction, away, across, body = (float(it or 0.0) for it in words[:5])
    mark = _MARKS["".join(words[5:])]
    return mark, who, side, body, across, away, goalie, bool(words[2]), direction, distance


def _fill(records: Any, rows: list[tuple[Any, ...]]) -> int:
    rows = rows[: len(records)]
    np.asarray(records)[: len(rows)] = rows
    return len(rows)


def full_state(message: Message) -> tuple[str, complex, complex, list[Shown]] | None:
    """The play mode, the ball's position and velocity, and the players."""
    mode, ball = re.search(r"\(pmode (\w+)\)", message.text), _BALL.search(message.text)
    if not (mode and ball):
        return None
    players = []
    for side, number, goalie, *numbers, tackling in _PLAYER.findall(message.text):
        x, y, vx, vy, angle, stamina, effort = map(float, numbers)
        motion = (complex(x, y), complex(vx, vy), angle)
        players.append(
            Shown(side, int(number), bool(goalie), *motion, stamina, effort, bool(tackling))
        )
    x, y, vx, vy = map(float, ball.groups())
    return mode[1], complex(x, y), complex(vx, vy), players


def referee_call(message: Message) -> str | None:
    found = re.fullmatch(r"\(hear \d+ referee ([\w ]+)\)", message.text)
    return found[1] if found else None


def word_of(message: int) -> str:
    return "".join(_LETTERS[message // len(_LETTERS) ** n % len(_LETTERS)] for n in range(10))


def number_of(word: str) -> int:
    return sum(_LETTERS.index(letter) * len(_LETTERS) ** n for n, letter in enumerate(word))


def command_text(command: Command) -> str:
    verb, power, angle, right_power, right_angle = (Verb(command.verb), *map(float, command[1:5]))
    angle, target = min(max(angle, -180.0), 180.0), command.target
    arguments = {
        Verb.DASH: (power, angle, right_power, right_angle),
        Verb.KICK: (power, angle),
        Verb.MOVE: (target.real, target.imag),
    }.get(verb, (angle,))
    if verb == Verb.WAIT or not all(abs(number) < 1e6 for number in arguments):
        return ""
    words = [f"{number:.3f}" for number in arguments] + ["on"] * bool(verb == Verb.TACKLE and power)
    if verb == Verb.DASH:
        left, right = " ".join(words[:2]), " ".join(words[2:])
        words = [left] if left == right else [f"(l {left})", f"(r {right})"]
    return f"({verb.name.lower()} {' '.join(words)})"
