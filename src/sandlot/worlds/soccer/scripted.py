"""The scripted teams. Each weighs the six actions in its own way, and has its own tactics."""

import numpy as np

from sandlot.engines.rcss.areas import HALF_LENGTH, attack
from sandlot.jit.decorators import inline, kernel
from sandlot.jit.records import Doubles, Records
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.conduct import usual_stance
from sandlot.worlds.soccer.mind import Attack, Mind, Occasion, Tactics
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.senses import option_for, table_state


class Style(Tactics):
    """An action's merit is its gain, its style's liking for it, and a price on any risk."""

    fast_dribble: float = 7.0
    slow_dribble: float = -4.5
    safe_pass: float = 6.0
    forward_pass: float = -2.0
    cut_back: float = -3.5
    safe_margin: float = 1.9
    risk_price: float = 12.0
    """Metres of gain, for each tick by which a margin falls short of a safe one."""
    shot_margin: float = -1.8
    clear_below: float = -20.0
    """In its own third, it clears when no action has this much merit."""


TEAMS: dict[str, dict[str, float]] = {
    "hand-coded": {},
    "dribblers": {"fast_dribble": 16.0, "slow_dribble": 16.0, "safe_pass": 0.0, "width": 0.7},
    "passers": {"safe_pass": 14.0, "cut_back": 14.0, "shot_margin": 1.0, "second_presser": False},
    "long-ball": {"forward_pass": 15.0, "safe_pass": 0.0, "clear_below": 15.0, "width": 1.2},
    "all-out": {"risk_price": 3.0, "shot_margin": -4.0, "push": 12.0},
    "cautious": {"safe_margin": 4.0, "push": -8.0, "marking": 5.0},
}
BEST_PAID = len(TEAMS)
_ALWAYS = BEST_PAID + 1
SCRIPTS = {
    **{name: number for number, name in enumerate(TEAMS)},
    "best-paid": BEST_PAID,
    **{f"always-{it.name.lower().replace('_', '-')}": _ALWAYS + it for it in Attack},
}


def new_styles() -> Records[Style]:
    styles = Style.many(len(TEAMS))
    for style, changes in zip(styles, TEAMS.values()):
        for name, value in changes.items():
            setattr(style, name, value)
    return styles


@kernel
def adopt(tactics: Tactics, style: Style) -> None:
    tactics.push, tactics.width = style.push, style.width
    tactics.marking, tactics.second_presser = style.marking, style.second_presser


@inline
def choose(
    known: Snapshot,
    reading: Reading,
    mind: Mind,
    tactics: Tactics,
    script: int,
    styles: Records[Style],
    matrix: Doubles,
) -> int:
    """A team's tactics take effect from its first decision."""
    if script < BEST_PAID:
        adopt(tactics, styles[script])
    if script < BEST_PAID or mind.occasion == Occasion.DEFENCE:
        return advise(known, reading, mind, styles[script if script < BEST_PAID else 0])
    if script == BEST_PAID:
        return int(np.argmax(matrix[table_state(known, mind)]))
    return script - _ALWAYS


@inline
def advise(known: Snapshot, reading: Reading, mind: Mind, style: Style) -> int:
    if mind.occasion == Occasion.DEFENCE:
        return usual_stance(known, reading, style.second_presser)
    return _weigh(known, reading, style)


@kernel
def _weigh(known: Snapshot, reading: Reading, style: Style) -> int:
    me = known.players[known.me]
    if me.goalie:
        return Attack.PASS_OR_CLEAR.value
    if option_for(known, reading, Attack.SHOOT.value).margin > style.shot_margin:
        return Attack.SHOOT.value
    likings = (
        style.fast_dribble,
        style.slow_dribble,
        style.safe_pass,
        style.forward_pass,
        style.cut_back,
    )
    best, highest = Attack.PASS_OR_CLEAR.value, -1e9
    for action in range(len(likings)):
        option = option_for(known, reading, action)
        risk = style.risk_price * max(0.0, style.safe_margin - option.margin)
        if option.velocity != 0j and option.gain + likings[action] - risk > highest:
            best, highest = action, option.gain + likings[action] - risk
    if highest < style.clear_below and attack(me.side) * me.position.real < -HALF_LENGTH / 3.0:
        return Attack.PASS_OR_CLEAR.value
    return best
