"""The server's text, as values. Whatever is cut short, unknown or out of range reads as nothing."""

import re
from typing import NamedTuple

from sandlot.engines.rcss.commands import Verb

_NUMBER = r"(-?\d{1,6}(?:\.\d+)?(?:e-\d{1,3})?)"
_FOUR = " ".join([_NUMBER] * 4)
_HEAD = re.compile(r"\((\w+)(?: (\d{1,9})(?=[ )]))?")
_SETTING = re.compile(rf"\((\w+) {_NUMBER}\)")
_BODY = re.compile(
    rf"\(stamina {_NUMBER} {_NUMBER}.*?\(speed {_NUMBER} {_NUMBER}\) \(head_angle {_NUMBER}\)"
    r".*?\(turn_neck (\d{1,9})\).*?\(tackle \(expires (\d{1,4})\).*?\(charged (\d{1,4})\)"
)
_OBJECT = re.compile(r"\(\(([^()]+)\) ([^()]+)\)")
_NUMBERS = re.compile(rf"{_NUMBER}(?= |$)")
_BALL = re.compile(rf"\(\(b\) {_FOUR}\)")
_PLAYER = re.compile(
    rf"\(\(p ([lr]) (\d\d?) (g )?\d+\) {_FOUR} {_NUMBER} .*?"
    rf"\(stamina {_NUMBER} {_NUMBER} [^()]*\)( t)?"
)
_LETTERS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"
_SPOKEN = (64.0, 64.0, 3.2, 3.2)
"""The largest x, y, vx and vy that can be said. Each takes two letters."""
_STEPS = len(_LETTERS) ** 2


class Message(NamedTuple):
    kind: str
    time: int | None
    text: str


class Feeling(NamedTuple):
    """From `sense_body`. The direction is from where the face points."""

    stamina: float
    effort: float
    speed: float
    direction: float
    neck: float
    neck_turns: float
    tackle_cycles: float
    fouled_cycles: float
    bumped_ball: bool


class Seen(NamedTuple):
    name: str
    numbers: list[float]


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


def read(datagram: bytes) -> Message | None:
    text = datagram.decode("ascii", "replace").rstrip("\0\n")
    head = _HEAD.match(text)
    if not head or not text.endswith(")"):
        return None
    return Message(head[1], int(head[2]) if head[2] else None, text)


def settings(message: Message) -> dict[str, float]:
    return {name: float(value) for name, value in _SETTING.findall(message.text)}


def feeling(message: Message) -> Feeling | None:
    found = _BODY.search(message.text)
    values = [*map(float, found.groups()), "(ball)" in message.text] if found else []
    return Feeling._make(values) if found else None


def objects(message: Message) -> list[Seen]:
    seen = (
        Seen(name, list(map(float, _NUMBERS.findall(rest))))
        for name, rest in _OBJECT.findall(message.text)
    )
    return [it for it in seen if len(it.numbers) >= 2 and it.numbers[0] >= 0.0]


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


def say_ball(position: complex, velocity: complex) -> str:
    word = ""
    for value, most in zip((position.real, position.imag, velocity.real, velocity.imag), _SPOKEN):
        code = min(max(round((value + most) / (2.0 * most) * _STEPS), 0), _STEPS - 1)
        word += _LETTERS[code // len(_LETTERS)] + _LETTERS[code % len(_LETTERS)]
    return f'(say "{word}")'


def heard_ball(message: Message) -> tuple[complex, complex] | None:
    found = re.fullmatch(r'\(hear \d+ -?\d+ our \d+ "([\w-]{8})"\)', message.text, re.ASCII)
    if not found:
        return None
    digits = [_LETTERS.index(letter) for letter in found[1]]
    x, y, vx, vy = (
        (high * len(_LETTERS) + low) / _STEPS * 2.0 * most - most
        for high, low, most in zip(digits[0::2], digits[1::2], _SPOKEN)
    )
    return complex(x, y), complex(vx, vy)


def command_text(verb: int, power: float, angle: float, target: complex) -> str:
    angle = min(max(angle, -180.0), 180.0)
    arguments = {
        Verb.DASH: (power, angle),
        Verb.KICK: (power, angle),
        Verb.MOVE: (target.real, target.imag),
    }.get(Verb(verb), (angle,))
    if verb == Verb.WAIT or not all(abs(number) < 1e6 for number in arguments):
        return ""
    return f"({Verb(verb).name.lower()} {' '.join(f'{number:.3f}' for number in arguments)})"
