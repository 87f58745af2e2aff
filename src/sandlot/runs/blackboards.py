"""A Q-table as a text file, such as the UaiSoccer2D team's `q.txt`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sandlot.core.player import Player, Team, Tensors
from sandlot.core.role import Role
from sandlot.core.settings import text_or_file
from sandlot.errors import SandlotError
from sandlot.files.matrices import matrix_text, parse_matrix
from sandlot.learners.classic.q_table import QLearning, QPolicy
from sandlot.learners.classic.state_table import dense
from sandlot.runs.run import CHECKPOINT, CURVE, POLICY, SETTINGS, Run
from sandlot.worlds.soccer import headings, senses

MOST_VALUES = 50_000


def read_table(path: str, role: Role, copies: int = 1) -> Tensors:
    """As a policy of the learner `q`."""
    if Path(path).name in (SETTINGS, CURVE, POLICY, CHECKPOINT):
        raise SandlotError(f"{path} is part of a run. Name its folder.")
    try:
        values = parse_matrix(text_or_file(path), *_headings(role))
    except ValueError as error:
        raise SandlotError(f"{path} is not a Q-table for this world: {error}.") from None
    return {
        "counts": np.full(copies, role.states, np.int64),
        "states": np.tile(np.arange(role.states, dtype=np.int64), copies),
        "values": np.tile(values.astype(np.float32), (copies, 1)),
    }


def _headings(role: Role) -> tuple[int | Sequence[str], Sequence[str]]:
    """Only soccer's states have names."""
    if role.features != senses.FEATURES:
        return role.states, role.actions
    return (*headings.STATES, *headings.DEFENDING_STATES)[: role.states], headings.ACTIONS


def table_player(path: str, team: Team) -> Player:
    greedy = QLearning(shared=True, exploration="epsilon-greedy")
    return greedy.frozen(team, read_table(path, team.role))


def table_text(run: Run) -> str:
    seats = run.squads["player"].seats
    policy = run.player(run.plan.world, seats)[0].policy
    role = run.plan.world.places()[seats[0]].role
    if not isinstance(policy, QPolicy):
        raise SandlotError(
            f"{run} was trained by {run.plan.learner.name}. Only q has such a table."
        )
    if len(policy.table.counts) > 1:
        raise SandlotError(f"{run} has a table for each seat. Train with learner.shared=true.")
    if role.states * len(role.actions) > MOST_VALUES:
        raise SandlotError(f"The table of {run} would have over {MOST_VALUES:,} values.")
    return matrix_text(dense(policy.table, 0, role.states))
