"""A player's role, with the full controls and with the paper's."""

from sandlot.core.role import Role
from sandlot.worlds.soccer import observations, scripted, senses
from sandlot.worlds.soccer.mind import Attack, Defence

FULL_ROLE = Role.of(
    "player",
    [observations.SITUATION, observations.OTHERS],
    [observations.CHOICES],
    states=2 * len(senses.STATES),
    scripts=scripted.SCRIPTS,
)


def papers_role(defending: bool) -> Role:
    actions = [it.name.lower().replace("_", " ") for it in Attack]
    if defending:
        stances = (it.name.lower().replace("_", " ") for it in Defence)
        actions = [f"{action}; defending, {it}" for action, it in zip(actions, stances)]
    scripts = {
        key: it for key, it in scripted.SCRIPTS.items() if key not in scripted.FOR_FULL_CONTROLS
    }
    states = len(senses.STATES) * (1 + defending)
    return Role("player", senses.FEATURES, tuple(actions), states, scripts)
