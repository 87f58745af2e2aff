"""The scripted teams. Each weighs the six actions in its own way, and has its own tactics."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sandlot.engines.rcss.areas import HALF_LENGTH, attack
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.records import Doubles, Record, Records
from sandlot.maths.streams import scramble
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.conduct import usual_stance
from sandlot.worlds.soccer.mind import Attack, Mind, Occasion
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.senses import option_for, table_state
from sandlot.worlds.soccer.tactics import Tactics


class Style(Record):
    """An action's merit is its gain, its style's liking for it, and a price on any risk."""

    tactics: Tactics
    fast_dribble: float = 22.1
    slow_dribble: float = 20.1
    safe_pass: float = 15.2
    forward_pass: float = -10.2
    cut_back: float = 8.5
    safe_margin: float = 1.13
    safe_dribble: float = 1.7
    """Like `safe_margin`. A dribbler can still change its mind."""
    risk_price: float = 32.7
    """Metres of gain, for each tick by which a margin falls short of a safe one."""
    fear: float = 2.3
    """The ticks of margin that it wants besides at its own goal, and not at all from halfway."""
    shot_margin: float = 0.71
    clear_below: float = -0.73
    """In its own third, it clears when no action has this much merit."""
    plans: bool = False
    """It searches chains of actions instead."""


TEAMS: dict[str, dict[str, float]] = {
    "hand-coded": {},
    "dribblers": {"fast_dribble": 40.0, "slow_dribble": 40.0, "safe_pass": 8.0, "width": 0.6},
    "passers": {"safe_pass": 36.0, "cut_back": 36.0, "shot_margin": 1.5, "helps_within": 0.0},
    "long-ball": {"forward_pass": 35.0, "safe_margin": -1.0, "clear_below": 35.0, "width": 1.1},
    "all-out": {"risk_price": 4.0, "shot_margin": -3.0, "push": 15.0, "tackles_within": 99.0},
    "cautious": {"safe_margin": 3.0, "push": -6.0},
    "wingers": {
        "front_width": 33.0,
        "front_narrowing": 20.0,
        "front_attacking": 34.0,
        "front_defending": 16.0,
        "marking": 0.0,
        "helps_within": 0.0,
        "tackles_within": 99.0,
    },
    "planners": {
        "plans": True,
        "push": 0.0,
        "front_width": 32.0,
        "front_narrowing": 14.0,
        "front_attacking": 34.0,
        "front_defending": 9.0,
        "middle_attacking": 8.0,
        "marking": 0.0,
        "helps_within": 0.0,
        "tackles_within": 99.0,
        "keeper_out": 4.0,
        "keeper_least_out": 3.8,
        "keeper_lean": 0.2,
        "keeper_facing": -1.0,
    },
    "strangers": {},
}
FOR_FULL_CONTROLS = ("planners", "strangers")
_STRANGERS, _FIRST_MIXTURE = list(TEAMS).index("strangers"), len(TEAMS)
_MIXTURES, _MIXED = 128, ("hand-coded", "hand-coded", "planners", "planners", "wingers")
BEST_PAID = len(TEAMS)
_ALWAYS = BEST_PAID + 1
SCRIPTS = {
    **{name: number for number, name in enumerate(TEAMS)},
    "best-paid": BEST_PAID,
    **{f"always-{it.name.lower().replace('_', '-')}": _ALWAYS + it for it in Attack},
}


def new_styles(*, with_mixtures: bool) -> Records[Style]:
    """Those of `TEAMS`, and then any from which the strangers draw theirs."""
    styles = Style.many(len(TEAMS) + _MIXTURES * with_mixtures, tactics=Tactics.one())
    for style, changes in zip(styles, TEAMS.values()):
        for name, value in changes.items():
            setattr(style if hasattr(Style, name) else style.tactics, name, value)
    if with_mixtures:
        _mix(np.asarray(styles))
    return styles


def _mix(styles: NDArray[Any]) -> None:
    """Each tactic is one of several teams', changed by up to a fifth."""
    rng, mixtures = np.random.default_rng(0), styles[_FIRST_MIXTURE:]
    parents = styles[[list(TEAMS).index(name) for name in _MIXED]]
    mixtures["plans"] = rng.random(_MIXTURES) < 0.5
    for name in Tactics.dtype.names or ():
        values = rng.choice(parents["tactics"][name], _MIXTURES)
        mixtures["tactics"][name] = values * rng.uniform(0.8, 1.2, _MIXTURES)


@inline
def draw_strangers(styles: Records[Style], key: int) -> None:
    if len(styles) > _FIRST_MIXTURE:
        styles[_STRANGERS] = styles[_FIRST_MIXTURE + scramble(key) % _MIXTURES]


@inline
def choose(
    known: Snapshot,
    reading: Reading,
    mind: Mind,
    script: int,
    styles: Records[Style],
    matrix: Doubles,
) -> int:
    if script < BEST_PAID or mind.occasion == Occasion.DEFENCE:
        return _advise(known, reading, mind, styles[script if script < BEST_PAID else 0])
    if script == BEST_PAID:
        return int(np.argmax(matrix[table_state(known, mind)]))
    return script - _ALWAYS


@inline
def _advise(known: Snapshot, reading: Reading, mind: Mind, style: Style) -> int:
    if mind.occasion == Occasion.DEFENCE:
        return usual_stance(known, reading, style.tactics)
    return _weigh(known, reading, style)


@kernel
def _weigh(known: Snapshot, reading: Reading, style: Style) -> int:
    me = known.players[known.me]
    if me.goalie:
        return Attack.PASS_OR_CLEAR.value
    if option_for(known, reading, Attack.SHOOT.value, 0.0).margin > style.shot_margin:
        return Attack.SHOOT.value
    likings = (
        style.fast_dribble,
        style.slow_dribble,
        style.safe_pass,
        style.forward_pass,
        style.cut_back,
    )
    best, highest, depth = Attack.PASS_OR_CLEAR.value, -1e9, attack(me.side) * me.position.real
    fear = style.fear * min(depth / HALF_LENGTH, 0.0) ** 2
    for action in range(len(likings)):
        if action == Attack.CUT_BACK_OR_HOLD and style.cut_back <= style.safe_pass:
            break  # the best safe pass is at least as good
        option = option_for(known, reading, action, highest - likings[action])
        safe = style.safe_dribble if action <= Attack.SLOW_DRIBBLE else style.safe_margin
        risk = style.risk_price * max(0.0, safe + fear - option.margin)
        if option.velocity != 0j and option.gain + likings[action] - risk > highest:
            best, highest = action, option.gain + likings[action] - risk
    if highest < style.clear_below and depth < -HALF_LENGTH / 3.0:
        return Attack.PASS_OR_CLEAR.value
    return best
