"""The report on the logs of real matches, and the replay of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sandlot.core.role import Role
from sandlot.core.world import Place
from sandlot.engines.rcss.areas import HALF_LENGTH
from sandlot.engines.rcss.match_log import SHIRTS, MatchLog, State, read_log
from sandlot.evaluation.match_events import Event, Outcome, events, possession
from sandlot.files.whole import PathLike, write_whole
from sandlot.reports import plots
from sandlot.reports.footage import Footage, Frame
from sandlot.reports.pages import Block, Gallery, Heading, Page, Paragraph, Picture, Table
from sandlot.runtime.pacing import Progress, Watcher
from sandlot.worlds.soccer import scene

_ROLE = Role("player", (), ("play",), 1, {})
_METHOD = (
    "Possession is the share of open play in which a team had touched the ball last. A pass "
    "reaches a team-mate. A shot is a hard kick from within 32 m that was going in, or less than "
    "3 m wide, and goals count as shots. The ball is lost when anything else gives it to the "
    "opponents. All but possession are means over the matches."
)


@dataclass(frozen=True, repr=False)
class MatchReport:
    """Shows itself in a notebook."""

    path: Path
    page: Page
    matches: list[dict[str, Any]]
    teams: dict[str, dict[str, float]]
    remarks: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            "report": str(self.path),
            "matches": self.matches,
            "teams": self.teams,
            "notes": self.remarks,
        }

    def _repr_html_(self) -> str:
        return self.page._repr_html_()


def report_on_logs(paths: Sequence[PathLike], out: Path, watcher: Watcher) -> MatchReport:
    matches, remarks = [], []
    sides: dict[str, list[tuple[float, list[Event]]]] = {}
    for number, path in enumerate(paths):
        watcher(Progress("Reading", number / len(paths), Path(path).name))
        log = read_log(path)
        happened, left = events(log), possession(log)
        for side, team in enumerate(log.teams):
            own = [it for it in happened if it.side == side]
            sides.setdefault(team, []).append((1.0 - left if side else left, own))
        matches.append(
            {
                "log": Path(path).name,
                "teams": log.teams,
                "score": log.score,
                "penalties": log.penalties,
            }
        )
        remarks += [f"{Path(path).name} stops at cycle {log.times[-1]:,}, before the end."] * (
            not log.is_finished
        )
    teams = {team: _figures(played) for team, played in sides.items()}
    names = list(next(iter(teams.values())))
    rows = [
        (name.replace("_", " "), *(f"{it[name]:.3g}" for it in teams.values())) for name in names
    ]
    blocks: list[Block] = [
        Heading("Results"),
        *map(Paragraph, remarks),
        Table(
            ["Log", "Left", "Right", "Score"],
            [(it["log"], *it["teams"], _result(it)) for it in matches],
        ),
        Heading("Teams"),
        Table(["", *teams], rows),
        Paragraph(_METHOD),
        Gallery([it for team, played in sides.items() for it in _maps(team, played)]),
    ]
    if len(paths) == 1:
        blocks += [Heading("The match"), footage_of_log(log, len(log.times))]
    page = Page(" and ".join(teams) if len(teams) == 2 else f"{len(paths)} matches", blocks)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_whole(out, page.html())
    return MatchReport(out, page, matches, teams, remarks)


def _result(match: dict[str, Any]) -> str:
    penalties = ", and {}:{} on penalties".format(*match["penalties"])
    return "{}:{}".format(*match["score"]) + penalties * any(match["penalties"])


def _places(played: Sequence[tuple[float, list[Event]]], *outcomes: Outcome) -> list[complex]:
    return [it.place for _, own in played for it in own if it.outcome in outcomes]


def _figures(played: Sequence[tuple[float, list[Event]]]) -> dict[str, float]:
    losses = np.real(_places(played, Outcome.LOSS))
    thirds = np.bincount(np.digitize(losses, [-HALF_LENGTH / 3.0, HALF_LENGTH / 3.0]), minlength=3)
    counts = {
        "goals": len(_places(played, Outcome.GOAL)),
        "shots": len(_places(played, Outcome.SHOT, Outcome.GOAL)),
        "passes": len(_places(played, Outcome.PASS)),
        "balls_lost": len(losses),
        **{f"lost_in_{name}_third": it for name, it in zip(("own", "middle", "final"), thirds)},
    }
    return {
        "matches": len(played),
        "possession": float(np.mean([share for share, _ in played])),
        **{name: float(count / len(played)) for name, count in counts.items()},
    }


def _maps(team: str, played: Sequence[tuple[float, list[Event]]]) -> list[Picture]:
    shots = {"no goal": _places(played, Outcome.SHOT), "goal": _places(played, Outcome.GOAL)}
    maps = {"shot": shots, "lost the ball": {"lost": _places(played, Outcome.LOSS)}}
    return [
        Picture(
            plots.on_backdrop(scene.backdrop(), places),
            f"Where {team} {what}, attacking to the right",
        )
        for what, places in maps.items()
    ]


def footage_of_log(log: MatchLog, ticks: int) -> Footage:
    frames, facings = [], np.exp(1j * np.radians(log.angles))
    for frame in range(min(ticks + 1, len(log.times))):
        rows = zip(log.states[frame].tolist(), log.places[frame].tolist(), facings[frame].tolist())
        players = [
            scene.Figure(seat, seat // SHIRTS, state & State.GOALIE.value > 0, place, facing)
            for seat, (state, place, facing) in enumerate(rows)
            if state & State.STANDING.value
        ]
        left, right = goals = log.scores[frame].tolist()
        leads = [left - right] * SHIRTS + [right - left] * SHIRTS
        frames.append(Frame(scene.shapes(players, log.ball[frame], goals), [], leads))
    seats = [(side, team, n + 1) for side, team in enumerate(log.teams) for n in range(SHIRTS)]
    places = tuple(Place(f"{team} {shirt}", _ROLE, side) for side, team, shirt in seats)
    verb = "ends at" if len(frames) == len(log.times) else "goes on after"
    title = "{} {}:{} {}".format(log.teams[0], *log.score, log.teams[1])
    ending = f"The log {verb} cycle {log.times[len(frames) - 1]}."
    return Footage(title, scene.backdrop(), places, [it[1] for it in seats], frames, ending)
