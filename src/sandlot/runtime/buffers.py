"""The arrays that the loop, the rules and the players share, and how each side reads them."""

import math
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from sandlot.core.player import NO_ACTION, LearningPolicy, Policy, Situation, Transition
from sandlot.core.role import CONTINUOUS
from sandlot.core.world import Rules, Seat
from sandlot.jit.decorators import compiled, inline, natural
from sandlot.jit.packing import floats_at
from sandlot.jit.records import Doubles, Flags, Floats, Record, Records
from sandlot.maths.streams import Stream


class SeatState(Record):
    """What the loop keeps for one seat."""

    feature_count: int
    action_count: int
    control_count: int
    player: int
    member: int
    script: int
    gamma: float
    outside: bool
    learns: bool
    """Like `outside`, `script` and `gamma`, its player's."""
    done: bool
    cut: bool
    """A task has ended since the seat's last decision."""
    awaited: bool
    has_row: bool
    has_had_row: bool
    told_of_end: bool
    """Like the three before, for a batch's caller."""
    earned: float
    """In this episode, undiscounted."""
    state: int
    last_state: int
    last_action: int
    reward: float
    discount: float
    ticks: int
    """Like `reward` and `discount`, since the seat's last decision."""


class Clock(Record):
    key: int
    """With `episode`, it determines every random stream."""
    episode: int
    lineup: int
    tick: int
    """Within the episode."""
    total_ticks: int
    playing: bool
    all_sensed: bool
    """Every seat's features are those of this tick."""
    logged: int
    """Episodes in the results that Python has not yet collected."""
    target: int
    """The address of room for one seat's features."""


@compiled
class Buffers(NamedTuple):
    clock: Clock
    seats: Records[Seat]
    seat_states: Records[SeatState]
    controls: Any
    """[seat, control]: records of the kind `Control`."""
    world_stream: Stream
    streams: Records[Stream]
    legal: Flags
    features: Floats
    last_features: Floats
    metrics: Doubles


class Ask(IntEnum):
    """What the loop can ask of the rules or of a player."""

    RESET = 0
    STEP = 1
    SENSE = 2
    STATE = 3
    SCRIPT = 4
    MEASURE = 5
    BEGIN = 6
    CHOOSE = 7
    SENSE_INTO = 8
    """Into `Clock.target`, which saves a copy."""


@inline
def credit(state: SeatState, seat: Seat) -> None:
    """Count a tick. Every reward that a learner or a caller is paid passes through here."""
    state.earned += seat.reward
    state.reward += state.discount * seat.reward
    state.discount *= state.gamma
    if seat.cut:
        # From here on a learner's reward belongs to no decision. A caller is still paid it.
        state.cut, state.discount = True, 0.0 if state.learns else state.discount
    state.ticks += 1


@inline
def discount_of(seat: Seat, state: SeatState) -> float:
    """What the seat's present value is worth to its last decision."""
    return 0.0 if seat.terminated or state.cut else state.discount


@inline
def settle(state: SeatState) -> None:
    """The seat has been paid."""
    state.reward, state.discount, state.ticks, state.cut = 0.0, 1.0, 0, False


@inline
def accept(buffers: Buffers, index: int, action: int) -> bool:
    """Make `action` the seat's, or the controls that have been written. False if it is illegal."""
    seat, state = buffers.seats[index], buffers.seat_states[index]
    if state.control_count == 0:
        seat.action = action
        return 0 <= action < state.action_count and bool(buffers.legal[index, natural(action)])
    for number in range(state.control_count):
        value, control = seat.controls[number], buffers.controls[index, number]
        seat.controls[number] = min(max(value, control.low), control.high)
        if not math.isfinite(value):
            return False
        if control.first_action != CONTINUOUS:
            is_choice = value == int(seat.controls[number])
            if not (is_choice and buffers.legal[index, control.first_action + int(value)]):
                return False
    return True


@inline
def serve_rules(ask: int, seat: int, rules: Rules, buffers: Buffers) -> int:
    seat = natural(seat)
    if ask == Ask.STATE:
        return rules.state(seat)
    if ask == Ask.SCRIPT:
        return rules.script(seat, buffers.seat_states[seat].script, buffers.streams[seat])
    if ask in (Ask.SENSE.value, Ask.SENSE_INTO.value):
        target = buffers.features[seat].ctypes.data if ask == Ask.SENSE else buffers.clock.target
        rules.sense(seat, floats_at(np.int64(target), buffers.seat_states[seat].feature_count))
    elif ask == Ask.STEP:
        rules.step(buffers.seats, buffers.legal, buffers.world_stream)
    elif ask == Ask.RESET:
        rules.reset(buffers.seats, buffers.legal, buffers.world_stream)
    else:
        rules.measure(seat, buffers.metrics[seat])
    return 0


@inline
def serve_rules_with_controls(ask: int, seat: int, rules: Any, buffers: Buffers) -> int:
    state = buffers.seat_states[seat]
    if ask != Ask.SCRIPT or state.control_count == 0:
        return serve_rules(ask, seat, rules, buffers)
    controls = buffers.seats[seat].controls[: state.control_count]
    rules.control(seat, state.script, buffers.streams[seat], controls)
    return 0


@inline
def serve_policy(ask: int, seat: int, policy: Policy, buffers: Buffers) -> int:
    seat = natural(seat)
    return policy.choose(_situation(buffers, seat), buffers.streams[seat])


@inline
def serve_learning_policy(ask: int, seat: int, policy: LearningPolicy, buffers: Buffers) -> int:
    if ask == Ask.BEGIN:
        return int(policy.begin(buffers.clock.episode, buffers.clock.total_ticks))
    seat = natural(seat)
    state, now = buffers.seat_states[seat], _situation(buffers, seat)
    terminated = buffers.seats[seat].terminated
    action = NO_ACTION if terminated else policy.choose(now, buffers.streams[seat])
    if state.last_action != NO_ACTION:
        transition = Transition(
            features=buffers.last_features[seat, : state.feature_count],
            state=state.last_state,
            action=natural(state.last_action),
            reward=state.reward,
            discount=discount_of(buffers.seats[seat], state),
            ticks=state.ticks,
            after=now,
            next_action=action,
            last=state.done,
        )
        policy.learn(transition)
    return action


@inline
def _situation(buffers: Buffers, seat: int) -> Situation:
    state = buffers.seat_states[seat]
    features = buffers.features[seat, : state.feature_count]
    legal = buffers.legal[seat, : natural(state.action_count)]
    engaged, first = buffers.seats[seat].engaged, state.last_action == NO_ACTION
    return Situation(
        seat,
        natural(state.member),
        features,
        state.state,
        legal,
        engaged,
        first,
        buffers.features,
        buffers.seats[seat].controls[: natural(state.control_count)],
        buffers.controls[seat, : natural(state.control_count)],
    )
