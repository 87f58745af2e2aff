"""The scripted teams. Each weighs the six actions in its own way, and has its own tactics."""

import numpy as np

from sandlot.core.jit import inline, kernel
from sandlot.core.records import Doubles, Records
from sandlot.engines.rcss.areas import HALF_LENGTH, attack
from sandlot.worlds.football.snapshot import Snapshot
from sandlot.worlds.soccer.conduct import usual_stance
from sandlot.worlds.soccer.mind import Attack, Mind, Occasion, Tactics
from sandlot.worlds.soccer.reading import Reading
from sandlot.worlds.soccer.senses import option_for, table_state


class Style(Tactics):
    """An action's merit is its gain, its style's liking for it, and a price on any risk."""

    fast_dribble: float = 7.0
    slow_dribble: float = -4.0
    safe_pass: float = -1.0
    forward_pass: float = 1.5
    cut_back: float = -2.0
    safe_margin: float = 2.1
    risk_price: float = 10.0
    """Metres of gain, for each tick by which a margin falls short of a safe one."""
    shot_margin: float = -2.4
    clear_below: float = -14.0
    """In its own third, it clears when no action has this much merit."""


TEAMS: dict[str, dict[str, float]] = {
    "hand-coded": {},
    "dribblers": {"fast_dribble": 14.0, "slow_dribble": 14.0, "width": 0.8},
    "passers": {"safe_pass": 12.0, "cut_back": 12.0, "shot_margin": 1.0, "second_presser": False},
    "long-ball": {"forward_pass": 15.0, "clear_below": 15.0, "push": 3.0},
    "all-out": {"risk_price": 3.0, "shot_margin": -4.0, "push": 8.0, "marking": 4.0},
    "cautious": {"safe_margin": 4.0, "push": -8.0, "width": 0.8, "marking": 7.0},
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
    if mind.occasion == Occasion.DEFENCE:
        return usual_stance(known, reading, tactics)
    if script == BEST_PAID:
        return int(np.argmax(matrix[table_state(known, mind)]))
    return _weigh(known, reading, styles[script]) if script < BEST_PAID else script - _ALWAYS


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
