"""Results as text for people."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

if TYPE_CHECKING:
    from sandlot.checks.benchmarks import Speed
    from sandlot.deploy.rcssserver.series import Series
    from sandlot.deploy.rcssserver.visitor import Visit
    from sandlot.deploy.robocode.battles import Battle, Ladder
    from sandlot.engines.replays import Replay
    from sandlot.evaluation.evaluation import Evaluation
    from sandlot.evaluation.tournaments import Tournament
    from sandlot.experiments.studies.outcome import Outcome
    from sandlot.experiments.sweeps.summary import Sweep


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    columns = (Column(Text(heading), overflow="fold") for heading in headings)
    grid = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        grid.add_row(*(Text(str(cell)) for cell in row))  # as Text, users' brackets are no markup
    console = Console()
    if not console.is_terminal:
        console.width = 200
    console.print(grid)
    console.print()


def lines(texts: Iterable[str]) -> None:
    for text in texts:
        print(text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def catalogue(listed: Mapping[str, Any]) -> None:
    worlds = listed["worlds"].items()
    table(["World", ""], [(name, world["about"]) for name, world in worlds])
    table(["Learner", ""], [(name, it["about"]) for name, it in listed["learners"].items()])
    rows = [
        (name, role, ", ".join(players))
        for name, world in worlds
        for role, players in world["players"].items()
    ]
    table(["World", "Role", "Scripted players"], rows)
    table(["Study", ""], [(name, it["about"]) for name, it in listed["studies"].items()])


def description(described: Mapping[str, Any]) -> None:
    print(f"{described['world']}: {described['about']}\n")
    _settings("world", described["settings"])
    for name, role in described["roles"].items():
        print(f"Role {name}: seats {', '.join(map(str, role['seats']))}")
        print(f"Actions: {', '.join(f'{n} {action}' for n, action in enumerate(role['actions']))}")
        print(f"Scripted players: {', '.join(role['players'])}\n")
        rows = [
            (n, it["name"], it["unit"], f"{it['low']:g} to {it['high']:g}", f"{it['tile_width']:g}")
            for n, it in enumerate(role["features"])
        ]
        table(["", "Feature", "Unit", "Range", "Tile width"], rows)
    table(["Metric", ""], described["metrics"].items())
    print(f"Learner {described['learner']['name']}\n")
    _settings("learner", described["learner"]["settings"])


def _settings(section: str, settings: Mapping[str, Any]) -> None:
    rows = [(f"{section}.{name}", it["value"], it["about"]) for name, it in settings.items()]
    table(["Setting", "Value", ""], rows)


def evaluation(result: "Evaluation") -> None:
    table(["Metric", "Mean (95% interval)"], result.metrics.items())
    print(f"{counted(result.episodes, 'episode')}, {result.ticks:,} ticks{result.against()}.")
    lines(result.remarks())


def ladder(result: "Ladder") -> None:
    rows = [*result.opponents.items(), *[("Mean", result)] * (len(result.opponents) > 1)]
    table(["Against", *result.metrics], [(name, *it.metrics.values()) for name, it in rows])
    means = "Means and 95% intervals" if len(result.shares) > 1 else "Results"
    battles = counted(result.episodes // len(result.opponents), "battle")
    print(
        f"{means} over {battles} of {counted(result.rounds, 'round')} a pair, "
        f"in {result.engine}{result.sides()}. "
        f"The robots of both sides skipped {counted(result.skipped_turns, 'turn')}."
    )


def battle(result: "Battle") -> None:
    table(["Metric", "Mean (95% interval)"], result.metrics.items())
    rounds, skipped = counted(result.episodes, "round"), counted(result.skipped_turns, "turn")
    print(f"{rounds} of {result.engine}{result.sides()}; {skipped} skipped.")


def series(result: "Series") -> None:
    evaluation(result)
    print(f"Scores: {', '.join(f'{ours}:{theirs}' for ours, theirs in result.scores)}.")
    if result.missed_share is not None:
        illegal = counted(result.illegal_commands or 0, "illegal command")
        print(f"The first team missed {result.missed_share:.2%} of cycles, and gave {illegal}.")
    print(f"The logs are in {result.logs}.")


def visit(result: "Visit") -> None:
    if result.score:
        print(result.result())
        lines(result.remarks())
    else:
        evaluation(result)
    print(
        f"Played from {result.senses}, with {result.missed_share:.2%} of cycles missed and "
        f"{result.illegal_commands} illegal commands."
    )
    if result.run:
        print(f"Saved {result.run}.")


def comparison(results: Mapping[str, "Evaluation"], seed: int) -> None:
    first = next(iter(results.values()))
    names = list(first.metrics)[:2]
    episodes = counted(first.episodes, "fresh episode")
    print(f"Means and 95% intervals over the same {episodes} (--seed {seed}){first.against()}:\n")
    rows = [(label, *(it.metrics[name] for name in names)) for label, it in results.items()]
    table(["Player", *names], rows)


def outcome(study: "Outcome") -> None:
    for heading, rows in study.tables().items():
        print(f"{heading}\n")
        table(rows.headings, rows.rows)
    lines(study.notes)
    print(f"{study.caveat()} The report: {study.report}")


def sweep(result: "Sweep") -> None:
    table(*result.table())
    lines(result.notes)
    for failure in result.failures:
        print(f"FAILED  {failure}")
    print(f"With 95% intervals over seeds. The report: {result.report}, beside results.csv")


def tournament(result: "Tournament") -> None:
    names, relation = list(result.ratings), "with" if result.cross_play else "against"
    print(f"{result.metric} of each row {relation} each column, over {result.episodes:,} starts:\n")
    rows = [(one, *(result.table[one].get(other, "") for other in names)) for one in names]
    table(["", *names], rows)
    table(["Player", "Mean over partners" if result.cross_play else "Elo"], result.ratings.items())
    lines(result.notes)


def replays(results: Sequence["Replay"]) -> None:
    rows = [
        (
            Path(it.recording).name,
            it.ticks,
            "n/a" if it.step_error is None else f"{it.step_error:.1e}",
            f"{it.free_error:.1e}",
            "passed" if it.passed else "FAILED",
        )
        for it in results
    ]
    table(["Recording", "Ticks", "Error in one step", "Running free", ""], rows)
    for result in results:
        if result.mismatch:
            print(f"{result.recording}: {result.mismatch}")
    print(f"{sum(it.passed for it in results)} of {len(results)} recordings match.")


def speeds(results: Sequence["Speed"]) -> None:
    def shown(number: float | None) -> str:
        return "n/a" if number is None else f"{number:,.{0 if number > 10 else 2}f}"

    print("Per CPU-second: late in training; then with random players, alone and in batch_env.\n")
    learning, playing = (
        ["Ticks", "Agent-steps"],
        ["Decisions alone", "In a batch", "Gain on 2 threads"],
    )
    rows = [(it.world, it.learner, *map(shown, astuple(it)[2:])) for it in results]
    table(["World", "Learner", *learning, *playing, "Peak MB"], rows)
