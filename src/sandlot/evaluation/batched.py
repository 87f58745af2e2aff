"""Evaluates networks that play through PyTorch, to which one row costs as much as hundreds.

They draw from the seats' own streams, so each episode is the one that a lone game would play.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from sandlot.core.player import OUTSIDE
from sandlot.core.role import Role
from sandlot.core.world import World
from sandlot.evaluation.seating import Seating
from sandlot.jit.decorators import is_compiled
from sandlot.jit.records import Floats
from sandlot.learners.deep.acting import Actor
from sandlot.runtime.batch import Batch, usual_threads
from sandlot.runtime.game import Purpose
from sandlot.runtime.loop import Episodes
from sandlot.runtime.rows import Rows


def suits(seating: Seating) -> bool:
    """Any other player in plain Python may remember things, and so meets one game at a time."""
    plain = [it.policy for it in seating.players if it.policy is not None]
    plain = [it for it in plain if not is_compiled(it)]
    return bool(plain) and all(hasattr(it, "actor") for it in plain)


def play(
    world: World, seating: Seating, seed: int, episodes: int, advance: Callable[[float], None]
) -> Episodes:
    games, results = min(episodes, world.usual().most_games), []
    actors = _actors(world, seating, games, seed)
    players = [OUTSIDE if n in actors else it for n, it in enumerate(seating.players)]
    threads, odds = usual_threads(world, games), np.ones(len(seating.lineups))
    with Batch(world, lambda: players, seating.lineups, games, threads=threads) as batch:
        for first in range(0, episodes, games):
            wave = range(first, min(first + games, episodes))
            batch.play_once(seed, Purpose.EVALUATION, wave, odds)
            while rows := batch.recv():
                batch.answer(_answers(batch, rows, actors))
            results.append(batch.results(len(wave)))
            advance(wave.stop / episodes)
    return Episodes(*map(np.concatenate, zip(*results)))


def _actors(world: World, seating: Seating, games: int, key: int) -> dict[int, tuple[Actor, Role]]:
    """By the index of the player."""
    actors, places = {}, world.places()
    for index, player in enumerate(seating.players):
        policy: Any = player.policy
        seated = (it for lineup in seating.lineups for it in enumerate(lineup))
        own = {seat: member for seat, (occupant, member) in seated if occupant == index}
        if own and hasattr(policy, "actor"):
            role = places[min(own)].role
            members = np.array([own.get(seat, -1) for seat in range(len(places))])
            actors[index] = policy.actor(role, members, games, key), role
    return actors


def _answers(batch: Batch, rows: Rows, actors: dict[int, tuple[Actor, Role]]) -> Floats:
    actions = np.zeros((len(rows), batch.controls), np.float32)
    occupants = batch.occupants[rows.game, rows.seat]
    for index, (actor, role) in actors.items():
        own = np.flatnonzero(occupants == index)
        seats = rows.game[own], rows.seat[own]
        positions = batch.stream_positions[seats]
        chosen, _ = actor(rows.take(own).narrowed(role), positions)
        actions[own, : chosen.shape[1]], batch.stream_positions[seats] = chosen, positions
    return actions
