"""The keeper's and the taker's roles, with the paper's controls and with the full ones."""

from sandlot.core.role import Role
from sandlot.worlds.keepaway import observations, senses
from sandlot.worlds.keepaway.scripted import KEEPER_SCRIPTS, TAKER_SCRIPTS


def papers_roles(keepers: int, takers: int, size: float) -> tuple[Role, Role]:
    mates = [f"K{number}" for number in range(2, keepers + 1)]
    keeper = Role(
        name="keeper",
        features=senses.keeper_features(keepers, takers, size),
        actions=("hold", *(f"pass to {mate}" for mate in mates)),
        states=senses.state_count(keepers),
        scripts=KEEPER_SCRIPTS,
    )
    taker = Role(
        name="taker",
        features=senses.taker_features(keepers, takers, size),
        actions=("go to ball", *(f"block {mate}" for mate in mates)),
        states=senses.state_count(keepers),
        scripts=TAKER_SCRIPTS,
    )
    return keeper, taker


def full_roles(keepers: int) -> tuple[Role, Role]:
    blocks = observations.SITUATION, observations.KEEPERS, observations.TAKERS
    heads, states = [observations.CHOICES], senses.state_count(keepers)
    keeper, taker = (
        Role.of(name, blocks, heads, states=states, scripts=it)._replace(autopilots=tuple(it))
        for name, it in (("keeper", KEEPER_SCRIPTS), ("taker", TAKER_SCRIPTS))
    )
    return keeper, taker
