"""Films an episode, for a page or a GIF."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sandlot.engines.rcss.game_log import GameLog
from sandlot.engines.rcss.match_log import is_log, read_log
from sandlot.engines.rcss.pitch import Pitch
from sandlot.errors import SandlotError, checked_count
from sandlot.evaluation.evaluation import Match, arrange_match
from sandlot.evaluation.seating import Seating
from sandlot.files.own_code import Nameable
from sandlot.files.whole import PathLike, write_whole
from sandlot.jit.records import column
from sandlot.reports import pictures
from sandlot.reports.footage import Decision, Footage, Frame
from sandlot.reports.match_report import footage_of_log
from sandlot.reports.pages import Page, Paragraph
from sandlot.runs.sources import brief
from sandlot.runtime.game import Game, Purpose

TICKS = 3000
REPORT_TICKS = 600
MOST_TICKS = 10_000
_SUFFIXES = (".html", ".gif", ".rcg")


@dataclass(frozen=True, repr=False)
class Gif:
    """Shows itself in a notebook."""

    content: bytes

    def _repr_html_(self) -> str:
        return f'<img src="{pictures.data_address("image/gif", self.content)}" alt="A replay">'


@dataclass(frozen=True, repr=False)
class Film:
    """A filmed episode. In a notebook it shows the viewer."""

    footage: Footage
    match: Match | None
    """None if it was read from a log."""

    def caveats(self) -> tuple[str, ...]:
        return self.match.caveats() if self.match else ()

    def page(self) -> Page:
        return Page(self.footage.title, [*map(Paragraph, self.caveats()), self.footage])

    def gif(self) -> Gif:
        return Gif(pictures.gif(self.footage))

    def save(self, path: PathLike) -> None:
        """Write a .html, a .gif or, in the football worlds, an .rcg."""
        suffix = _checked_suffix(path)
        makers: dict[str, Callable[[], str | bytes]] = {
            ".html": self.page().html,
            ".gif": lambda: self.gif().content,
            ".rcg": lambda: _game_log(self.match, len(self.footage.frames) - 1),
        }
        content = makers[suffix]()
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        write_whole(Path(path), content)

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()


def watch(
    world: Nameable,
    player: Nameable | None = None,
    *,
    ticks: int | None = None,
    out: PathLike | None = None,
    **options: Any,
) -> Film:
    """Film the first episode that `evaluate` would play with these `options`, for up to `ticks`.

    In place of a world and a player, it takes the server's log of a match.
    """
    is_whole = is_log(world) or (out is not None and _checked_suffix(out) == ".rcg")
    ticks = checked_count(
        "ticks", ticks if ticks is not None else MOST_TICKS if is_whole else TICKS, 1, MOST_TICKS
    )
    if is_log(world):
        if player is not None or any(it is not None and it != {} for it in options.values()):
            raise SandlotError("A log is shown as it was played, so it takes no player or setting.")
        film = Film(footage_of_log(read_log(world), ticks), None)
    elif player is None:
        raise SandlotError(f"Name a PLAYER to watch in {world}, or an .rcg log in its place.")
    else:
        match = arrange_match(world, player, **options)
        match.checked_seating()
        film = Film(footage_of(match, ticks), match)
    if out is not None:
        film.save(out)
    return film


def _started(match: Match) -> tuple[Game, Seating]:
    seating = match.seating()
    game = Game(match.world, seating.players, seating.lineups, tick_by_tick=True)
    game.start(match.setup.seed, Purpose.EVALUATION)
    return game, seating


def _game_log(match: Match | None, ticks: int) -> str:
    if match is None:
        raise SandlotError("That is a log already. Write a .html or a .gif.")
    game, _ = _started(match)
    pitch = getattr(game.rules, "pitch", None)
    if not isinstance(pitch, Pitch):
        raise SandlotError(f"An .rcg is a log of football, and this is {match.world.name}.")
    log = GameLog(pitch, keepaway=match.world.name == "keepaway")
    for _ in range(ticks + 1):
        game.play()
        log.add()
    return log.text()


def footage_of(match: Match, ticks: int) -> Footage:
    game, seating = _started(match)
    names = [match.player if name is None else name for name in seating.names]
    title = f"{match.world.name}: {brief(match.player, match.world)}, seed {match.setup.seed}"
    return film_episode(game, title, [brief(name, match.world) for name in names], ticks)


def film_episode(game: Game, title: str, player_names: list[str], ticks: int) -> Footage:
    """Play the next episode of a `tick_by_tick` game."""
    world, buffers, frames = game.world, game.buffers, list[Frame]()
    while not frames or (buffers.clock.playing and len(frames) <= ticks):
        game.play()
        decisions = [
            Decision(
                index,
                game.sense(index).tolist(),
                seat.controls[: state.control_count].astype(float).round(2).tolist()
                or int(seat.action),
            )
            for index, (seat, state) in enumerate(zip(buffers.seats, buffers.seat_states))
            if seat.deciding
        ]
        rewards = column(buffers.seat_states, "earned").tolist()
        frames.append(Frame(world.figures(game.rules), decisions, rewards))
    players = [player_names[account.player] for account in buffers.seat_states]
    is_cut = column(buffers.seats, "truncated").any() and not world.plays_to_the_limit
    ended = "is cut short by the time limit at" if is_cut else "ends at"
    verb = "goes on after" if buffers.clock.playing else ended
    ending = f"The episode {verb} tick {len(frames) - 1}."
    return Footage(title, world.backdrop(), world.places(), players, frames, ending)


def _checked_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _SUFFIXES:
        raise SandlotError(f"Cannot write {path}: its name must end in {' or '.join(_SUFFIXES)}.")
    return suffix
