"""The candidate powers. Each is rated by how the round would go if both tanks kept to theirs."""

import math

from sandlot.engines.robocode.arena import WEAKEST, Robot
from sandlot.engines.robocode.bullets import bullet_speed, damage
from sandlot.jit.decorators import kernel, routine
from sandlot.maths.geometry import clamp, length
from sandlot.worlds.tanks.duel.duellist import POWERS, Duellist, Power
from sandlot.worlds.tanks.duel.tracks import slot
from sandlot.worlds.tanks.duel.volleys import Volley, hit_rate
from sandlot.worlds.tanks.duel.waves import escape_angle

_RESERVE = 0.05
_WIN, _KILL_BONUS, _LONGEST = 60.0, 0.2, 2000.0
_IDLING = 0.3
"""The points, for each of energy, that holding fire costs: it casts no shadows and tests no aim."""


@kernel
def affordable(power: float, me: Robot, enemy_energy: float) -> float:
    """No more than would kill the enemy, or disable oneself. 0 if there is no such shot."""
    lethal = enemy_energy / 4.0 if enemy_energy <= 4.0 else (enemy_energy + 2.0) / 6.0
    power = min(power, max(lethal + 0.001, WEAKEST), me.energy - _RESERVE)
    return power if power >= WEAKEST else 0.0


@routine
def offer_powers(it: Duellist, me: Robot) -> None:
    enemy = it.enemy.poses[slot(it.turn)]
    for number in range(len(POWERS)):
        option = it.powers[number]
        option.power = affordable(POWERS[number], me, enemy.energy)
        _rate(it, option, me.energy, enemy.energy, length(enemy.place - me.position))


@kernel
def _rate(it: Duellist, option: Power, energy: float, enemy_energy: float, distance: float) -> None:
    spent, dealt, variance = _flows(it.outgoing, option.power, distance)
    its_spent, taken, its_variance = _flows(
        it.incoming, min(it.enemy_power, enemy_energy), distance
    )
    loss, its_loss = spent + taken, its_spent + dealt
    turns = min(energy / max(loss, 1e-6), enemy_energy / max(its_loss, 1e-6), _LONGEST)
    lead = energy - enemy_energy - (loss - its_loss) * turns
    deviations = lead / math.sqrt((variance + its_variance) * turns + 1.0)
    option.chance = win = 1.0 / (1.0 + math.exp(-1.7 * clamp(deviations, -9.0, 9.0)))
    points = _WIN * win + dealt * turns * (1.0 + _KILL_BONUS * win)
    its_points = _WIN * (1.0 - win) + taken * turns * (1.0 + _KILL_BONUS * (1.0 - win))
    # The score is a share, so a point is worth more to whoever has fewer.
    share = it.points / (it.points + it.enemy_points)
    idling = _IDLING * energy if option.power == 0.0 else 0.0
    option.worth = (1.0 - share) * points - share * its_points - idling


@kernel
def _flows(volley: Volley, power: float, distance: float) -> tuple[float, float, float]:
    """A turn's net cost, its damage, and the variance of what it does to the lead."""
    if power < WEAKEST:
        return 0.0, 0.0, 0.0
    shots = 1.0 / (10.5 + 2.0 * power)
    hits = hit_rate(volley, escape_angle(bullet_speed(power)), distance)
    swing = damage(power) + 3.0 * power
    variance = shots * hits * (1.0 - hits) * swing * swing
    return shots * power * (1.0 - 3.0 * hits), shots * hits * damage(power), variance


@kernel
def best_power(it: Duellist) -> int:
    best = 0
    for index in range(1, len(POWERS)):
        best = index if it.powers[index].worth > it.powers[best].worth + 1e-6 else best
    return best
