"""Compares the simulator's percepts with the messages that recorded players were sent."""

from collections.abc import Iterator

from sandlot.engines.rcss import messages, senses
from sandlot.engines.rcss.flags import flags
from sandlot.engines.rcss.percepts import (
    DISTANCE_NOISE,
    FLAG_NOISE,
    SILENCE,
    Percept,
    Sighting,
    Width,
)
from sandlot.engines.rcss.pitch import NOBODY, Pitch
from sandlot.engines.rcss.recording import Frame, Header
from sandlot.engines.rcss.senses import Head
from sandlot.jit.decorators import kernel
from sandlot.jit.program import Program
from sandlot.jit.records import Records
from sandlot.maths.geometry import angle_of, wrapped
from sandlot.maths.streams import Stream

Difference = tuple[str, object, object]
"""A field, as recorded and as simulated."""
_CLOSE, _DEVIATIONS = 1e-3, 5.0
_FELT = ("stamina", "effort", "speed", "frozen", "cards", "bumped", "looked", "sees_ball")


@kernel
def _sense(
    index: int, unused: int, pitch: Pitch, heads: Records[Head], percept: Percept, stream: Stream
) -> int:
    senses.feel(pitch, index, heads[index], percept)
    senses.hear(pitch, index, heads, percept, stream)
    senses.look(pitch, index, heads[index], percept, stream)
    return 0


class SenseReplay:
    """Every head starts straight, with a narrow view and no attention."""

    def __init__(self, header: Header, pitch: Pitch) -> None:
        self._names, self._teams, self._pitch = header.players, header.teams, pitch
        self._heads, self._ours = Head.many(len(self._names)), Percept.one()
        for head in self._heads:
            head.gesture.width, head.gesture.attention = Width.NARROW, NOBODY
        self._program = Program(
            "rcssserver's senses", _sense, pitch, self._heads, self._ours, Stream.one()
        )
        self._flags = flags(float(pitch.parameters.goal_width))

    def gesture(self, frame: Frame) -> None:
        """Before the cycle is played."""
        for name, head, player in zip(self._names, self._heads, self._pitch.players):
            gesture, sent = head.gesture, frame.head.get(name)
            gesture.neck_turn = sent.turn_neck if sent else 0.0
            gesture.message = messages.number_of(sent.say) if sent else SILENCE
            if sent and sent.change_view:
                gesture.width = Width[sent.change_view.upper()]
            if sent and sent.attentionto is not None:
                gesture.attention = self._seat(player.side, sent.attentionto)
            head.is_gaussian |= bool(sent and sent.gaussian_see)
            senses.obey_gesture(head, player)

    def differences(self, frame: Frame) -> Iterator[Difference]:
        """After it has been."""
        for index, name in enumerate(self._names):
            self._program(index)
            if name in frame.sensed:
                side, theirs = int(name[0] == "r"), Percept.one()
                inbox = filter(None, (messages.read(it.encode()) for it in frame.sensed[name]))
                names = messages.Names(self._teams[side], side, self._seat, self._flags)
                messages.write_percept(theirs, list(inbox), names)
                for field, *values in self._compared(index, theirs):
                    yield f"{name} {field}", *values  # type: ignore[misc]

    def _seat(self, side: int, number: int) -> int:
        name = f"{'lr'[side]}{number}"
        return self._names.index(name) if name in self._names else NOBODY

    def _compared(self, index: int, theirs: Percept) -> Iterator[Difference]:
        ours, noise = self._ours, float(self._heads[index].is_gaussian)
        me, neck = self._pitch.players[index], self._heads[index].neck
        for field in (*_FELT, "player_count", "flag_count"):
            yield from _differs(field, getattr(theirs, field), getattr(ours, field), 0.0)
        angles = {"neck": neck, "direction": angle_of(me.velocity) - me.angle - neck}
        for field in ("neck", "direction")[: 1 + (ours.speed > 0.0)]:
            # The fraction is cut off, and a whole angle may have come out a hair short.
            is_whole = abs(angles[field] - round(angles[field])) < _CLOSE
            yield from _differs(field, getattr(theirs, field), getattr(ours, field), is_whole)
        if theirs.speaker != ours.speaker and not self._might_hear(index, theirs.speaker):
            yield "speaker", int(theirs.speaker), int(ours.speaker)
        elif (
            theirs.speaker != NOBODY
            and theirs.message != self._heads[theirs.speaker].gesture.message
        ):
            yield "message", messages.word_of(theirs.message), messages.word_of(ours.message)
        recorded = {it.place: it for it in theirs.landmarks[: theirs.flag_count]}
        for flag in ours.landmarks[: ours.flag_count]:
            it, name = recorded.get(flag.place, theirs.ball), f"flag at {flag.place}"
            slack = noise * _DEVIATIONS * FLAG_NOISE * 2**0.5 * flag.distance
            yield from _differs(f"{name} distance", it.distance, flag.distance, slack)
            yield from _differs(f"{name} direction", it.direction, flag.direction, 0.0)
        if ours.sees_ball:
            yield from _unlike("ball", theirs.ball, ours.ball, noise)
        for own in ours.players[: ours.player_count]:  # some have no name
            each = (
                list(_unlike_player(it, own, noise)) for it in theirs.players[: theirs.player_count]
            )
            yield from min(each, key=len)

    def _might_hear(self, index: int, speaker: int) -> bool:
        """Unless it attends to one who spoke, the server draws among the speakers."""
        is_drawn = self._ours.speaker != self._heads[index].gesture.attention
        return (
            is_drawn
            and speaker != NOBODY
            and senses.is_audible(self._pitch, self._heads, speaker, index)
        )


def _unlike_player(theirs: Sighting, ours: Sighting, noise: float) -> Iterator[Difference]:
    yield from _unlike("player", theirs, ours, noise)
    named = ("who", "goalie", "body") if theirs.has_rates and ours.has_rates else ()
    for field in ("side", "mark", *named):
        yield from _differs(f"player {field}", getattr(theirs, field), getattr(ours, field), 0.0)


def _unlike(thing: str, theirs: Sighting, ours: Sighting, noise: float) -> Iterator[Difference]:
    """With Gaussian sight, both have noise. Rates fade at random between two distances."""
    share = noise * _DEVIATIONS * DISTANCE_NOISE * 2**0.5
    yield from _differs(f"{thing} distance", theirs.distance, ours.distance, share * ours.distance)
    yield from _differs(f"{thing} direction", theirs.direction, ours.direction, 0.0)
    if not any(senses.CLEAR_WITHIN < it.distance < senses.BLURRED_FROM for it in (theirs, ours)):
        yield from _differs(f"{thing} has_rates", theirs.has_rates, ours.has_rates, 0.0)
    if theirs.has_rates and ours.has_rates:
        slack = share * abs(ours.distance_change) + 0.01 * noise
        yield from _differs(
            f"{thing} distance_change", theirs.distance_change, ours.distance_change, slack
        )
        yield from _differs(
            f"{thing} direction_change", theirs.direction_change, ours.direction_change, 0.0
        )


def _differs(field: str, recorded: float, simulated: float, slack: float) -> Iterator[Difference]:
    error = float(recorded) - float(simulated)
    is_angle = field.endswith(("direction", "body"))
    if not abs(wrapped(error) if is_angle else error) <= slack + _CLOSE:
        yield field, float(recorded), float(simulated)
