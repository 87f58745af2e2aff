"""Judges a player on episodes that no training has met."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sandlot.core.player import Player
from sandlot.core.world import Metric, World
from sandlot.errors import SandlotError, checked_count
from sandlot.evaluation import batched
from sandlot.evaluation.per_episode import checked_target, write_episodes
from sandlot.evaluation.seating import Seating, fixed_player, seat_players
from sandlot.evaluation.statistics import Estimate, estimate_mean
from sandlot.files.own_code import Nameable, named, table_of
from sandlot.files.whole import PathLike
from sandlot.jit.records import Doubles
from sandlot.runs import idle
from sandlot.runs.catalogue import world_class
from sandlot.runs.dependencies import changed_since
from sandlot.runs.plan import (
    RunSetup,
    Tree,
    layered,
    player_names,
    read_config,
    setup_from,
    world_from,
)
from sandlot.runs.run import Run, brought_by_opponents, load
from sandlot.runs.sources import LEAGUE, SELF, Source, brief, scripted_names, source_of
from sandlot.runtime.game import Game, Purpose, count_cut_short
from sandlot.runtime.loop import Episodes
from sandlot.runtime.pacing import Progress, Watcher, spells, unwatched

MOST_EPISODES = 1_000_000


@dataclass(frozen=True)
class Evaluation:
    episodes: int
    ticks: int
    metrics: dict[str, Estimate]
    """Means over episodes and the player's seats, with 95% intervals."""
    vs: tuple[str, ...] = field(default=(), kw_only=True, compare=False)
    """Who filled the opposing seats, if others did."""
    cut_short: int = field(default=0, kw_only=True)
    """Episodes that the time limit stopped. Their metrics are those of the time that they had."""
    notes: tuple[str, ...] = field(default=(), kw_only=True, compare=False)
    """What a reader must know of the players, such as that a run is unfinished."""

    def against(self) -> str:
        """To end a sentence with."""
        return f", against {' or '.join(self.vs)}" if self.vs else ""

    def remarks(self) -> list[str]:
        return [*self.notes, *cut_short_remark(self.cut_short, self.episodes)]

    def as_json(self) -> dict[str, Any]:
        metrics = {name: estimate.as_json() for name, estimate in self.metrics.items()}
        played = {"episodes": self.episodes, "ticks": self.ticks, "cut_short": self.cut_short}
        return {**played, "metrics": metrics, "notes": list(self.notes)}


def cut_short_remark(cut_short: int, episodes: int) -> list[str]:
    return [f"The time limit cut short {cut_short:,} of {episodes:,} episodes."] * (cut_short > 0)


class Match(NamedTuple):
    """A world, and fixed players for all its seats."""

    world: World
    setup: RunSetup
    player: str
    notes: tuple[str, ...] = ()
    inherited: Tree | None = None
    """Settings that came with a run, and are not the user's changes."""

    def seating(self) -> Seating:
        def recruit(name: str | None, seats: list[int]) -> tuple[Player, list[int]]:
            return fixed_player(
                self.world, self.player if name in (None, SELF) else str(name), seats
            )

        return seat_players(self.world, self.setup, recruit)

    def checked_seating(self) -> Seating:
        """Refuses a setting that these players give no effect."""
        seating = self.seating()
        idle.refuse(idle.idle_in_play(self.world, self.inherited or {}, seating.players))
        return seating

    def caveats(self) -> tuple[str, ...]:
        """Its notes, and what must be said of each run that plays."""
        names = dict.fromkeys(it for it in (self.player, *self.setup.others()) if it != SELF)
        runs = (name for name in names if source_of(name, self.world) == Source.RUN)
        caveats = ((it, load(it, self.world.name).caveat()) for it in runs)
        said = (f"{brief(it, self.world)}: {text}" for it, text in caveats if text)
        return (*self.notes, *said)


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
    as_trained: bool = True,
    **world_settings: Any,
) -> Match:
    """Resolve the settings. If `player` is a run, its world, role and line-up are the defaults."""
    name, table = named(player), table_of(world, world_settings)
    is_run = source_of(name, world_class(table["name"]).parse({})) == Source.RUN
    run = load(name, table["name"]) if is_run else None
    run = run if run and run.plan.world.name == table["name"] else None
    defaults = {key: run.plan.tree()[key] for key in ("world", "role")} if run else {}
    asked = {
        "world": table,
        "seed": seed,
        "role": role,
        "vs": player_names(vs),
        "seats": {seat: named(occupant) for seat, occupant in (seats or {}).items()},
    }
    for_training = (
        "learner",
        "ticks",
        "episodes",
        "init",
        "copy_episodes",
        "league_copies",
        "variants",
    )
    for key in layered(settings or {}):
        if key in for_training:
            raise SandlotError(f"{key} is a setting for training, and has no effect here.")
    from_file = {
        key: value for key, value in read_config(config).items() if key not in for_training
    }
    given = layered(from_file, settings or {}, asked)
    defaults = defaults or brought_by_opponents(given)
    tree = layered(defaults, given)
    resolved = world_from(tree)
    inherited = layered(defaults, idle.inherited_from(config))
    match = Match(resolved, setup_from(tree, resolved), name, inherited=inherited)
    idle.refuse(idle.idle_opponents(resolved, match.setup))
    if run is None or not as_trained:
        return match
    return _lined_up_as_trained(match, run, chose_vs="vs" in tree)


def _lined_up_as_trained(match: Match, run: Run, *, chose_vs: bool) -> Match:
    """Keep the others whom the run trained with, wherever the user has named nobody.

    A world's usual opponent is the yardstick for all its runs, so that one stays, with a note.
    """
    world, setup, trained = match.world, match.setup, own_match(run)
    if setup.role != trained.setup.role:
        return match
    fits = len(world.places()) == len(run.plan.world.places())
    given_away = setup.opposing_seats(world) if chose_vs else set()
    kept = {n: it for n, it in trained.setup.seats.items() if fits and n not in given_away}
    vs = setup.vs if chose_vs or world.default_opponent else trained.setup.vs
    setup, notes = setup.changed({"vs": vs, "seats": kept | setup.seats}), list(trained.notes)
    label = brief(match.player, world)
    if not chose_vs and not set(vs) <= set(trained.setup.vs):
        rivals = " or ".join(brief(name, world) for name in dict.fromkeys(trained.setup.vs))
        notes.append(f"{label} was trained against {rivals}, not {vs[0]}. --vs chooses.")
    if kept:
        listed = ", ".join(f"{n}={brief(setup.seats[n], world)}" for n in kept)
        notes.append(f"Seats that {label} did not fill in training are played by: {listed}.")
    elif trained.setup.seats and not fits:
        notes.append(f"{label} was trained with --seat, which is dropped: the seats differ here.")
    return match._replace(setup=setup, notes=tuple(notes))


def evaluate(
    world: Nameable,
    player: Nameable,
    *,
    episodes: int | None = None,
    per_episode: PathLike | None = None,
    watcher: Watcher = unwatched,
    **options: Any,
) -> Evaluation:
    """Play `episodes` with a scripted player's name or a run. `options` are `arrange_match`'s.

    `per_episode` names a CSV file, which gets a row for each episode.
    """
    target = None if per_episode is None else checked_target(per_episode)
    match = arrange_match(world, player, **options)
    return judge(match, episodes, watcher, match.checked_seating(), target)


def judge(
    match: Match,
    episodes: int | None = None,
    watcher: Watcher = unwatched,
    seating: Seating | None = None,
    per_episode: Path | None = None,
) -> Evaluation:
    episodes = match.world.usual().episodes if episodes is None else episodes
    episodes = checked_count("episodes", episodes, 1, MOST_EPISODES)
    task = f"Evaluating {brief(match.player, match.world)}"
    result = judge_seated(
        match.world,
        seating or match.seating(),
        match.setup.seed,
        episodes,
        lambda share: watcher(Progress(task, share)),
        per_episode,
    )
    vs = tuple(brief(name, match.world) for name in match.setup.vs)
    return replace(result, vs=vs, notes=match.caveats())


def judge_seated(
    world: World,
    seating: Seating,
    seed: int,
    episodes: int,
    advance: Callable[[float], None] = lambda share: None,
    per_episode: Path | None = None,
) -> Evaluation:
    played = play_seated(world, seating, seed, episodes, advance)
    if per_episode:
        write_episodes(per_episode, played, world, seating.own_seats)
    metrics = estimates(world.metrics, played.metrics[:, seating.own_seats].mean(axis=1))
    cut_short = count_cut_short(played, world, seating.own_seats)
    return Evaluation(episodes, int(played.ticks.sum()), metrics, cut_short=cut_short)


def play_seated(
    world: World, seating: Seating, seed: int, episodes: int, advance: Callable[[float], None]
) -> Episodes:
    if batched.suits(seating):
        return batched.play(world, seating, seed, episodes, advance)
    game = Game(world, seating.players, seating.lineups)
    game.start(seed, Purpose.EVALUATION)
    clock, results, spell = game.buffers.clock, [], spells()
    while clock.episode < episodes:
        game.play(episodes, clock.total_ticks + next(spell))
        results.append(game.collect())
        advance(clock.episode / episodes)
    return Episodes(*map(np.concatenate, zip(*results)))


def estimates(metrics: Sequence[Metric], samples: Doubles) -> dict[str, Estimate]:
    """`samples` is [episode, metric]."""
    return {
        metric.name: estimate_mean(column, metric.bounds)
        for metric, column in zip(metrics, samples.T)
    }


def own_match(run: Run) -> Match:
    """The run as it trained. An opponent that learned beside it is there too, frozen."""
    plan, itself = run.plan, str(run.path.resolve())

    def fixed(name: str) -> str:
        return itself if source_of(name, plan.world, plan.learner.name) == Source.LEARNER else name

    vs = plan.setup.vs
    if LEAGUE in vs and not plan.setup.faces_own_role(plan.world):
        vs = plan.setup.first_members(plan.world)
    changes = {
        "vs": list(map(fixed, vs)),
        "seats": {seat: fixed(name) for seat, name in plan.setup.seats.items()},
    }
    notes = tuple(
        f"{brief(name, plan.world)} has changed since {brief(itself, plan.world)} trained with it."
        for name in changed_since(run.history, plan)
    )
    return Match(plan.world, plan.setup.changed(changes), itself, notes)


def baselines(run: Run, watcher: Watcher = unwatched) -> dict[str, Evaluation]:
    """Each scripted player in the run's seats."""
    match = own_match(run)
    names = scripted_names(match.world.roles()[str(match.setup.role)])
    return {name: judge(match._replace(player=name), watcher=watcher) for name in names}
