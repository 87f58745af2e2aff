"""Reads a recording of Robocode: a JSON line of header, one for each turn, and the scores."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from sandlot.engines.replays import Described, Lines, check_fields, parse_line
from sandlot.engines.robocode.arena import SCORES, VERSIONS, Kind
from sandlot.errors import SandlotError

STATE_FIELDS = (
    *("x", "y", "heading", "gun_heading", "radar_heading", "velocity", "energy", "gun_heat"),
    *("distance", "body_turn", "gun_turn", "radar_turn"),
)
EVENT_FIELDS = {
    Kind.SCAN: ("other", "distance", "bearing", "energy", "heading", "velocity"),
    Kind.HIT_WALL: ("bearing",),
    Kind.HIT_ROBOT: ("other", "bearing", "energy", "at_fault"),
    Kind.HIT_BY_BULLET: ("other", "bearing", "power", "heading"),
    Kind.BULLET_HIT: ("other", "energy", "power"),
    Kind.BULLET_MISSED: ("power",),
    Kind.BULLET_HIT_BULLET: ("other", "power"),
    Kind.ROBOT_DEATH: ("other",),
    Kind.DEATH: (),
    Kind.WIN: (),
}
KINDS = {kind.name.lower(): kind for kind in Kind}

Heading = Annotated[float, Field(ge=-100.0, le=100.0)]
State = Annotated[list[float], Field(min_length=len(STATE_FIELDS), max_length=len(STATE_FIELDS))]
Scores = Annotated[list[float], Field(min_length=len(SCORES), max_length=len(SCORES))]


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Entrant(Line):
    controller: str
    advanced: bool
    team: int | None
    leader: bool | None = None
    droid: bool
    x: float
    y: float
    heading: Heading
    energy: float
    gun_heat: float


class Header(Described):
    engine: str
    order: Literal["index"] = "index"
    width: float = Field(ge=100.0, le=5000.0)
    height: float = Field(ge=100.0, le=5000.0)
    gun_cooling: float = Field(gt=0.0)
    inactivity_turns: int = Field(ge=0, le=2**31)
    robots: list[Entrant] = Field(min_length=1, max_length=64)
    state_fields: tuple[str, ...] = STATE_FIELDS


class Commands(Line):
    """What a robot changed before a turn."""

    distance: float | None = None
    body_turn: float | None = None
    gun_turn: float | None = None
    radar_turn: float | None = None
    max_velocity: float | None = Field(None, ge=0.0, le=8.0)
    max_turn_rate: float | None = Field(None, ge=0.0, le=1.0)
    adjust_gun_for_body: bool | None = None
    adjust_radar_for_gun: bool | None = None
    adjust_radar_for_body: bool | None = None
    fire: float | None = None
    assist: Heading | None = None
    scan: bool | None = None


class Turn(Line):
    t: int
    set: list[Commands | None]
    state: list[State | None]
    fired: list[tuple[int, int, float, float]] = []
    bullets: list[tuple[int, float, float]] = []
    events: list[list[float | str]] = []


class Ending(Line):
    end: Literal["round_over", "cut"]
    turns: int
    scores: list[Scores]
    firsts: list[int]
    score_fields: tuple[str, ...] = SCORES


class Recording(NamedTuple):
    path: Path
    header: Header
    turns: list[Turn]
    ending: Ending


def read_recording(path: Path, lines: Lines) -> Recording:
    header = parse_line(Header, path, *lines[0])
    if header.engine.removeprefix("Robocode ") not in VERSIONS:
        raise SandlotError(
            f"{path} is from {header.engine}. Sandlot replays {' and '.join(VERSIONS)}."
        )
    count = len(header.robots)
    turns = [parse_line(Turn, path, *line) for line in lines[1:-1]]
    ending = parse_line(Ending, path, *lines[-1])
    check_fields(path, header, "state_fields")
    check_fields(path, ending, "score_fields")
    teams = [robot.team for robot in header.robots]
    for index, robot in enumerate(header.robots):
        if robot.team is not None and robot.leader not in (None, teams.index(robot.team) == index):
            raise SandlotError(f"{path} cannot be replayed: a team's leader is its first robot.")
    for (number, _), turn in zip(lines[1:], turns):
        if {len(turn.set), len(turn.state)} != {count}:
            raise SandlotError(f"{path}, line {number}, is damaged: it has other robots.")
        if not all(_is_event(event, count) for event in turn.events):
            raise SandlotError(f"{path}, line {number}, is damaged: an event is not Robocode's.")
    if {len(ending.scores), len(ending.firsts)} != {count}:
        raise SandlotError(f"{path}, line {lines[-1][0]}, is damaged: it has other robots.")
    return Recording(path, header, turns, ending)


def _is_event(event: list[float | str], robots: int) -> bool:
    if len(event) < 2 or event[0] not in range(robots) or event[1] not in KINDS:
        return False
    fields, values = EVENT_FIELDS[KINDS[str(event[1])]], event[2:]
    return len(values) == len(fields) and all(isinstance(value, float) for value in values)
