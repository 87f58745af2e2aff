"""Reads a recording of rcssserver: a JSON line of header, then one for each cycle."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.recorded_parameters import read_parameters
from sandlot.engines.replays import Described, Lines, check_fields, parse_line
from sandlot.errors import SandlotError

BALL_FIELDS = ("x", "y", "vx", "vy")
PLAYER_FIELDS = (*BALL_FIELDS, "body_deg", "stamina", "effort", "recovery", "capacity")

BallState = tuple[float, float, float, float]
PlayerState = Annotated[list[float], Field(min_length=9, max_length=9)]
Sent = (
    tuple[Literal["turn", "tackle", "catch"], float]
    | tuple[Literal["dash", "kick", "move"], float, float]
    | tuple[Literal["tackle"], float, bool]
    | tuple[Literal["dash"], float]
    | tuple[Literal["dash_legs"], float, float, float, float]
)


class RecordedType(BaseModel, extra="forbid", allow_inf_nan=False):
    id: int = Field(ge=0, le=1000)
    player_decay: float
    inertia_moment: float
    dash_power_rate: float
    stamina_inc_max: float
    kickable_margin: float = Field(gt=0.0)
    kick_rand: Literal[0]
    extra_stamina: float
    effort_max: float
    effort_min: float
    catchable_area_l_stretch: float


class Header(Described):
    engine: str = Field(pattern="^rcssserver")
    params: dict[str, float | str]
    referee: bool
    players: list[Annotated[str, Field(pattern=r"^[lr]\d+$")]] = Field(max_length=22)
    goalies: tuple[str, ...] = ()
    types: tuple[RecordedType, ...] = ()
    teams: tuple[str, str] = ("Left", "Right")
    protocol: int | None = None
    seed: int | None = None
    ball_fields: tuple[str, ...] = BALL_FIELDS
    player_fields: tuple[str, ...] = PLAYER_FIELDS


class Changes(BaseModel):
    """What the trainer set before a cycle. Any other key is a player's name."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)
    __pydantic_extra__: dict[str, tuple[float, float, float, float, float]]

    ball: BallState | None = None
    types: dict[str, int] = {}
    recover: bool = False
    mode: str | None = None


class SentGesture(BaseModel, extra="forbid", allow_inf_nan=False):
    turn_neck: float = 0.0
    change_view: Literal["narrow", "normal", "wide"] | None = None
    attentionto: int | None = None
    """A team-mate's number, or 0 for nobody."""
    say: str = Field("", pattern=r"^[0-9A-Za-z ().+*/?<>_-]{0,10}$")
    gaussian_see: bool = False


class Frame(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    set: Changes = Changes()
    cmd: dict[str, Sent] = {}
    head: dict[str, SentGesture] = {}
    t: int = Field(ge=0, le=2**31)
    mode: str
    ball: BallState
    p: list[PlayerState | None]
    """None for one who has been sent off."""
    score: tuple[int, int] = (0, 0)
    ref: list[str] = []
    sensed: dict[str, list[str]] = {}


class Recording(NamedTuple):
    path: Path
    header: Header
    frames: list[Frame]
    """The first is the starting state."""
    parameters: Parameters
    is_keepaway: bool


def read_recording(path: Path, lines: Lines) -> Recording:
    header = parse_line(Header, path, *lines[0])
    check_fields(path, header, "ball_fields", "player_fields")
    if strangers := sorted(set(header.goalies) - set(header.players)):
        raise SandlotError(f"{path} has the goalie {strangers[0]!r}, who is not among its players.")
    try:
        parameters, is_keepaway = read_parameters(header.params, header.referee)
    except ValueError as error:
        raise SandlotError(f"{path} cannot be replayed: {error}.") from None
    frames = [parse_line(Frame, path, *line) for line in lines[1:]]
    for (number, _), frame in zip(lines[1:], frames):
        named = {
            *frame.cmd,
            *frame.head,
            *frame.sensed,
            *frame.set.types,
            *(frame.set.model_extra or {}),
        }
        if not set(frame.set.types.values()) <= {it.id for it in header.types}:
            raise SandlotError(f"{path}, line {number}, sets a type that the header does not list.")
        if len(frame.p) != len(header.players) or not named <= set(header.players):
            raise SandlotError(
                f"{path}, line {number}, is damaged: its players are not the header's."
            )
    return Recording(path, header, frames, parameters, is_keepaway)
