"""Judges a player on episodes that no training has met."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sandlot.core.errors import SandlotError, checked_count
from sandlot.core.game import Episodes, Game, Purpose
from sandlot.core.player import Player
from sandlot.core.records import Doubles
from sandlot.core.world import Metric, World
from sandlot.lab.catalogue import LEARNERS, world_class
from sandlot.lab.files import PathLike
from sandlot.lab.own_code import Nameable, named, table_of
from sandlot.lab.pacing import Progress, Watcher, spells, unwatched
from sandlot.lab.plan import Terms, layered, player_names, read_config, terms_from, world_from
from sandlot.lab.runs import SETTINGS, Run, load
from sandlot.lab.seating import (
    SELF,
    Seating,
    fixed_player,
    is_scripted,
    scripted_names,
    seat_players,
)
from sandlot.lab.statistics import Estimate, estimate_mean, estimate_share

MOST_EPISODES = 1_000_000


@dataclass(frozen=True)
class Evaluation:
    episodes: int
    ticks: int
    metrics: dict[str, Estimate]
    """Means over episodes and the player's seats, with 95% intervals."""
    vs: tuple[str, ...] = field(default=(), kw_only=True, compare=False)
    """Who filled the opposing seats, if others did."""

    def against(self) -> str:
        """To end a sentence with."""
        return f", against {' or '.join(Path(name).name for name in self.vs)}" if self.vs else ""

    def as_json(self) -> dict[str, Any]:
        metrics = {name: estimate.as_json() for name, estimate in self.metrics.items()}
        return {"episodes": self.episodes, "ticks": self.ticks, "metrics": metrics}


class Match(NamedTuple):
    """A world, and fixed players for all its seats."""

    world: World
    terms: Terms
    player: str

    def seating(self) -> Seating:
        def recruit(name: str | None, seats: list[int]) -> tuple[Player, list[int]]:
            return fixed_player(
                self.world, self.player if name in (None, SELF) else str(name), seats
            )

        return seat_players(self.world, self.terms, recruit)


def arrange_match(
    world: Nameable,
    player: Nameable,
    *,
    seed: int | None = None,
    role: str | None = None,
    vs: Nameable | Sequence[Nameable] | None = None,
    seats: Mapping[int, Nameable] | None = None,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    **world_settings: Any,
) -> Match:
    """Resolve the settings. If `player` is a run, its own world and role are the defaults."""
    name, defaults, table = named(player), {}, table_of(world, world_settings)
    if (
        not is_scripted(world_class(table["name"]).parse({}), name)
        and Path(name, SETTINGS).exists()
    ):
        own = load(name).plan.tree()
        if own["world"]["name"] == table["name"]:
            defaults = {key: own[key] for key in ("world", "role")}
    asked = {
        "world": table,
        "seed": seed,
        "role": role,
        "vs": player_names(vs),
        "seats": {seat: named(occupant) for seat, occupant in (seats or {}).items()},
    }
    for_training = ("learner", "ticks", "episodes", "init")
    for key in layered(settings or {}):
        if key in for_training:
            raise SandlotError(f"{key} is a setting for training, and has no effect here.")
    from_file = {
        key: value for key, value in read_config(config).items() if key not in for_training
    }
    tree = layered(defaults, from_file, settings or {}, asked)
    resolved = world_from(tree)
    return Match(resolved, terms_from(tree, resolved), name)


def evaluate(
    world: Nameable,
    player: Nameable,
    *,
    episodes: int | None = None,
    watcher: Watcher = unwatched,
    **options: Any,
) -> Evaluation:
    """Play `episodes` with a scripted player's name or a run. `options` are `arrange_match`'s."""
    return judge(arrange_match(world, player, **options), episodes, watcher)


def judge(match: Match, episodes: int | None = None, watcher: Watcher = unwatched) -> Evaluation:
    episodes = match.world.default_episodes if episodes is None else episodes
    episodes = checked_count("episodes", episodes, 1, MOST_EPISODES)
    task = f"Evaluating {Path(match.player).name}"
    result = judge_seated(
        match.world,
        match.seating(),
        match.terms.seed,
        episodes,
        lambda share: watcher(Progress(task, share)),
    )
    return replace(result, vs=match.terms.vs)


def judge_seated(
    world: World,
    seating: Seating,
    seed: int,
    episodes: int,
    advance: Callable[[float], None] = lambda share: None,
) -> Evaluation:
    played = play_seated(world, seating, seed, episodes, advance)
    metrics = estimates(world.metrics, played.metrics[:, seating.own_seats].mean(axis=1))
    return Evaluation(episodes, int(played.ticks.sum()), metrics)


def play_seated(
    world: World, seating: Seating, seed: int, episodes: int, advance: Callable[[float], None]
) -> Episodes:
    game = Game(world, seating.players, seating.lineups)
    game.start(seed, Purpose.EVALUATION)
    clock, results, spell = game.board.clock, [], spells()
    while clock.episode < episodes:
        game.play(episodes, clock.total_ticks + next(spell))
        results.append(game.collect())
        advance(clock.episode / episodes)
    return Episodes(*map(np.concatenate, zip(*results)))


def estimates(metrics: Sequence[Metric], samples: Doubles) -> dict[str, Estimate]:
    """`samples` is [episode, metric]."""
    return {
        metric.name: (estimate_share if metric.is_share else estimate_mean)(column)
        for metric, column in zip(metrics, samples.T)
    }


def own_match(run: Run) -> Match:
    """The run as it trained. An opponent that learned beside it is there too, frozen."""
    terms, itself = run.plan.terms, str(run.path.resolve())
    own = (*LEARNERS, run.plan.learner.name, SELF)
    changes = {
        "vs": [itself if name in own else name for name in terms.vs],
        "seats": {n: itself if name in own else name for n, name in terms.seats.items()},
    }
    return Match(run.plan.world, terms.changed(changes), itself)


def baselines(run: Run, watcher: Watcher = unwatched) -> dict[str, Evaluation]:
    """Each scripted player in the run's seats."""
    match = own_match(run)
    names = scripted_names(match.world.roles()[str(match.terms.role)])
    return {name: judge(match._replace(player=name), watcher=watcher) for name in names}
