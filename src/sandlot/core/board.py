"""The arrays that the loop, the rules and the players share, and how each side reads them."""

from enum import IntEnum
from typing import NamedTuple

from sandlot.core.jit import compiled, inline, natural
from sandlot.core.player import NO_ACTION, Policy, Pupil, Situation, Transition
from sandlot.core.records import Doubles, Flags, Floats, Record, Records
from sandlot.core.streams import Stream
from sandlot.core.world import Rules, Seat


class Account(Record):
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
class Board(NamedTuple):
    clock: Clock
    seats: Records[Seat]
    accounts: Records[Account]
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
def serve_rules(ask: int, seat: int, rules: Rules, board: Board) -> int:
    seat = natural(seat)
    if ask == Ask.STATE:
        return rules.state(seat)
    if ask == Ask.SCRIPT:
        return rules.script(seat, board.accounts[seat].script, board.streams[seat])
    if ask == Ask.SENSE:
        rules.sense(seat, board.features[seat, : board.accounts[seat].feature_count])
    elif ask == Ask.STEP:
        rules.step(board.seats, board.legal, board.world_stream)
    elif ask == Ask.RESET:
        rules.reset(board.seats, board.legal, board.world_stream)
    else:
        rules.measure(seat, board.metrics[seat])
    return 0


@inline
def serve_policy(ask: int, seat: int, policy: Policy, board: Board) -> int:
    seat = natural(seat)
    return policy.choose(_situation(board, seat), board.streams[seat])


@inline
def serve_pupil(ask: int, seat: int, pupil: Pupil, board: Board) -> int:
    if ask == Ask.BEGIN:
        return int(pupil.begin(board.clock.episode, board.clock.total_ticks))
    seat = natural(seat)
    account, now = board.accounts[seat], _situation(board, seat)
    terminated = board.seats[seat].terminated
    action = NO_ACTION if terminated else pupil.choose(now, board.streams[seat])
    if account.last_action != NO_ACTION:
        transition = Transition(
            features=board.last_features[seat, : account.feature_count],
            state=account.last_state,
            action=natural(account.last_action),
            reward=account.reward,
            discount=0.0 if terminated else account.discount,
            ticks=account.ticks,
            after=now,
            next_action=action,
            last=account.done,
        )
        pupil.learn(transition)
    return action


@inline
def _situation(board: Board, seat: int) -> Situation:
    account = board.accounts[seat]
    features = board.features[seat, : account.feature_count]
    legal = board.legal[seat, : natural(account.action_count)]
    engaged, first = board.seats[seat].engaged, account.last_action == NO_ACTION
    return Situation(
        seat,
        natural(account.member),
        features,
        account.state,
        legal,
        engaged,
        first,
        board.features,
    )
