"""The arrays that the loop, the rules and the players share, and how each side reads them."""

from enum import IntEnum
from typing import NamedTuple

from sandlot.core.player import NO_ACTION, LearningPolicy, Policy, Situation, Transition
from sandlot.core.world import Rules, Seat
from sandlot.jit.decorators import compiled, inline, natural
from sandlot.jit.records import Doubles, Flags, Floats, Record, Records
from sandlot.maths.streams import Stream


class SeatState(Record):
    """The loop's books on one seat."""

    feature_count: int
    action_count: int
    player: int
    member: int
    script: int
    done: bool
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
    tick: int
    """Within the episode."""
    total_ticks: int
    playing: bool
    all_sensed: bool
    """Every seat's features are those of this tick."""
    logged: int
    """Episodes in the results that Python has not yet collected."""


@compiled
class Buffers(NamedTuple):
    clock: Clock
    seats: Records[Seat]
    seat_states: Records[SeatState]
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


@inline
def serve_rules(ask: int, seat: int, rules: Rules, buffers: Buffers) -> int:
    seat = natural(seat)
    if ask == Ask.STATE:
        return rules.state(seat)
    if ask == Ask.SCRIPT:
        return rules.script(seat, buffers.seat_states[seat].script, buffers.streams[seat])
    if ask == Ask.SENSE:
        rules.sense(seat, buffers.features[seat, : buffers.seat_states[seat].feature_count])
    elif ask == Ask.STEP:
        rules.step(buffers.seats, buffers.legal, buffers.world_stream)
    elif ask == Ask.RESET:
        rules.reset(buffers.seats, buffers.legal, buffers.world_stream)
    else:
        rules.measure(seat, buffers.metrics[seat])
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
            discount=0.0 if terminated else state.discount,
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
    )
