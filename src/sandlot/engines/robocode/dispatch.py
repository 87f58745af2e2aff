"""Runs sample robots as Robocode does: handlers nest within blocking calls, by priority."""

from typing import NamedTuple

from sandlot.engines.robocode.arena import NOBODY, Arena, Event, Kind, Robot
from sandlot.engines.robocode.calls import Mind, Wait, is_over
from sandlot.engines.robocode.compass import absolute
from sandlot.engines.robocode.samples import MAIN, is_advanced, next_call
from sandlot.jit.decorators import compiled, inline, kernel, natural
from sandlot.jit.records import Record, Records

_LEVELS = 5
"""The main loop, and the four kinds of event that a sample robot can be held up by."""


class Frame(Record):
    step: int
    wait: int


@compiled
class Crew(NamedTuple):
    """Each array has an equal part for each robot."""

    minds: Records[Mind]
    frames: Records[Frame]
    causes: Records[Event]
    """The event that each frame is handling."""
    queues: Records[Event]

    def take_over(self, arena: Arena, index: int, sample: int, corner: float) -> None:
        """Put a sample robot in control, and run it up to its first turn."""
        me, mind = arena.robots[index], self.minds[index]
        me.advanced = is_advanced(sample)
        me.adjust_gun_for_body = me.adjust_radar_for_gun = me.adjust_radar_for_body = False
        mind.sample, mind.corner = sample, corner
        mind.long_side = max(arena.parameters.width, arena.parameters.height)
        mind.direction, mind.flag, mind.gun_step = 1.0, False, 10.0
        mind.target, mind.counter, mind.depth, mind.queued = NOBODY, 0, 0, 0
        mind.stopped, mind.awaits_body = True, False
        mind.saved_distance = mind.saved_body_turn = mind.saved_gun_turn = 0.0
        main = self.frames[index * _LEVELS]
        main.step, main.wait = 0, Wait.NOTHING.value
        self.causes[index * _LEVELS].kind = MAIN
        self.run(arena, index)

    def run(self, arena: Arena, index: int) -> None:
        """Hand a robot this turn's events, and run it until it waits for the next turn."""
        me, mind, now = arena.robots[index], self.minds[index], arena.round.turn
        room, first = len(self.queues) // len(self.minds), index * _LEVELS
        queue = self.queues[index * room : (index + 1) * room]
        while mind.queued and queue[0].turn <= now - 2:
            _drop_head(mind, queue)
        for event in arena.events[: natural(arena.round.events)]:
            if event.robot == index and Kind.SCAN <= event.kind <= Kind.HIT_ROBOT:
                _enqueue(mind, queue, event)
        _run(me, mind, self.frames[first:], self.causes[first:], queue, now)
        if mind.awaits_body and me.body_turn == 0.0:
            me.scan, mind.awaits_body = True, False


def new_crew(arena: Arena) -> Crew:
    count = len(arena.robots)
    queues = Event.many(count * 2 * (len(arena.bullets) + 2 * count + 1))
    return Crew(Mind.many(count), Frame.many(count * _LEVELS), Event.many(count * _LEVELS), queues)


@inline
def _run(
    me: Robot,
    mind: Mind,
    frames: Records[Frame],
    causes: Records[Event],
    queue: Records[Event],
    now: int,
) -> None:
    while True:
        frame, cause = frames[natural(mind.depth)], causes[natural(mind.depth)]
        in_a_turn = mind.queued > 0 and frame.wait != Wait.NOTHING
        if in_a_turn and queue[0].kind > cause.kind:
            mind.depth += 1
            causes[mind.depth] = queue[0]
            frames[mind.depth].step, frames[mind.depth].wait = 0, Wait.NOTHING.value
            _drop_head(mind, queue)
        elif in_a_turn and frame.wait == Wait.SCAN and queue[0].kind == cause.kind == Kind.SCAN:
            mind.depth -= 1
        elif not is_over(frame.wait, me):
            return
        else:
            frame.wait = next_call(me, mind, cause, frame.step).value
            frame.step += 1
            if frame.wait == Wait.DONE:
                mind.depth -= 1
            elif frame.wait != Wait.NOTHING:
                if me.fire > 0.0 and cause.kind == Kind.SCAN and cause.turn == now:
                    _assist(me, cause)
                return


@kernel
def _assist(me: Robot, scan: Event) -> None:
    if not me.advanced and me.gun_heading == me.radar_heading:
        me.assist = absolute(me.heading + scan.bearing)


@inline
def _enqueue(mind: Mind, queue: Records[Event], event: Event) -> None:
    place = mind.queued
    while place > 0 and _precedes(event, queue[place - 1]):
        queue[place] = queue[place - 1]
        place -= 1
    queue[place] = event
    mind.queued += 1


@kernel
def _precedes(new: Event, queued: Event) -> bool:
    if new.turn != queued.turn or new.kind != queued.kind:
        return new.turn == queued.turn and new.kind > queued.kind
    if new.kind == Kind.SCAN:
        return new.distance <= queued.distance - 1.0
    return new.kind == Kind.HIT_ROBOT and new.at_fault and not queued.at_fault


@inline
def _drop_head(mind: Mind, queue: Records[Event]) -> None:
    mind.queued -= 1
    for place in range(mind.queued):
        queue[place] = queue[place + 1]
