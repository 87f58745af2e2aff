"""Compares the engine with a recording, running free; and the sample robots, turn by turn."""

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import Any, TypeAlias

from sandlot.engines.replays import Mismatch, Replay
from sandlot.engines.robocode.arena import SCORES, VERSIONS, Arena, Kind, Parameters, new_arena
from sandlot.engines.robocode.dispatch import Crew, new_crew
from sandlot.engines.robocode.recording import (
    EVENT_FIELDS,
    KINDS,
    STATE_FIELDS,
    Commands,
    Header,
    Recording,
    Turn,
)
from sandlot.engines.robocode.samples import CLASS_NAMES
from sandlot.engines.robocode.turn import enter, play_turn
from sandlot.jit.decorators import inline
from sandlot.jit.program import Program
from sandlot.maths.streams import Stream

TOLERANCE = 1e-9
_SAMPLES = {f"sample.{name}": number for number, name in enumerate(CLASS_NAMES)}
_ONE_TURN = {"fire": 0.0, "assist": math.nan, "scan": False}

Pair: TypeAlias = tuple[str, Any, Any]
"""A field's name, its recorded value and its simulated one."""


class _Act(IntEnum):
    """Or a `Sample`, to put it in control."""

    TURN = -1
    RUN_SAMPLE = -2


@inline
def _perform(act: int, robot: int, arena: Arena, crew: Crew, stream: Stream) -> int:
    if act == _Act.TURN:
        play_turn(arena, stream)
    elif act == _Act.RUN_SAMPLE:
        crew.run(arena, robot)
    else:
        crew.take_over(arena, robot, act, 0.0)
    return 0


def replay(recording: Recording) -> Replay:
    free_error, mismatch = _compare(_run_free(recording), running_free=True)
    step_error, wrong_command = _compare(_run_samples(recording), running_free=False)
    has_samples = any(robot.controller in _SAMPLES for robot in recording.header.robots)
    return Replay(
        str(recording.path),
        len(recording.turns),
        step_error if has_samples else None,
        free_error,
        mismatch or wrong_command,
    )


def _compare(
    pairs: Iterator[tuple[int, Pair]], *, running_free: bool
) -> tuple[float, Mismatch | None]:
    worst = 0.0
    for turn, (field, recorded, simulated) in pairs:
        error = 0.0 if recorded == simulated else math.inf
        if isinstance(recorded, float) and isinstance(simulated, float):
            error = recorded - simulated
            if field.endswith(("heading", "bearing", "assist")):
                error = math.remainder(error, math.tau)
        if not abs(error) <= TOLERANCE:
            return worst, Mismatch("turn", turn, field, recorded, simulated, running_free)
        worst = max(worst, abs(error))
    return worst, None


def _stage(header: Header) -> tuple[Arena, Program]:
    setup = header.model_dump(include={"width", "height", "gun_cooling", "inactivity_turns"})
    parameters = Parameters.one(**setup, newer=header.engine.endswith(VERSIONS[1]), shuffled=False)
    sides = [(n,) if robot.team is None else robot.team for n, robot in enumerate(header.robots)]
    arena = new_arena(parameters, [sides.index(side) for side in sides])
    for robot, entrant in zip(arena.robots, header.robots):
        enter(robot, complex(entrant.x, entrant.y), entrant.heading)
        robot.advanced, robot.droid = entrant.advanced, entrant.droid
        robot.energy, robot.gun_heat = entrant.energy, entrant.gun_heat
    return arena, Program("Robocode's rules", _perform, arena, new_crew(arena), Stream.one())


def _run_free(recording: Recording) -> Iterator[tuple[int, Pair]]:
    arena, perform = _stage(recording.header)
    for turn in recording.turns:
        for robot, commands in zip(arena.robots, turn.set):
            for name, value in commands.model_dump(exclude_none=True).items() if commands else ():
                setattr(robot, name, value)
        were_alive = [robot.alive for robot in arena.robots]
        perform(_Act.TURN.value, 0)
        yield turn.t, ("t", turn.t, int(arena.round.turn))
        for pairs in (
            _robots(arena, turn),
            _bullets(arena, turn),
            _events(arena, turn, were_alive),
        ):
            yield from ((turn.t, pair) for pair in pairs)
    ending, last = recording.ending, int(arena.round.turn)
    yield last, ("turns", ending.turns, last)
    yield last, ("end", ending.end, "round_over" if arena.round.over else "cut")
    for index, robot in enumerate(arena.robots):
        points = _pairs(f"robot {index}", SCORES, ending.scores[index], _values(robot, SCORES))
        yield from ((last, pair) for pair in points)
        yield last, (f"robot {index} firsts", ending.firsts[index], int(robot.firsts))


def _robots(arena: Arena, turn: Turn) -> Iterator[Pair]:
    for index, (robot, state) in enumerate(zip(arena.robots, turn.state)):
        yield f"robot {index} alive", state is not None, bool(robot.alive)
        simulated = [robot.position.real, robot.position.imag, *_values(robot, STATE_FIELDS[2:])]
        yield from _pairs(f"robot {index}", STATE_FIELDS, state or [], simulated)


def _bullets(arena: Arena, turn: Turn) -> Iterator[Pair]:
    yield "bullets fired", len(turn.fired), int(arena.round.shots)
    for (number, *recorded), shot in zip(turn.fired, arena.shots):
        fields = ("number", "owner", "power", "heading")
        yield from _pairs(f"bullet {number}", fields, [number, *recorded], _values(shot, fields))
    flying = arena.bullets[: arena.round.bullets]
    yield "bullets flying", [it[0] for it in turn.bullets], [int(it.number) for it in flying]
    for (number, *place), bullet in zip(turn.bullets, flying):
        simulated = (bullet.position.real, bullet.position.imag)
        yield from _pairs(f"bullet {number}", "xy", place, simulated)


def _events(arena: Arena, turn: Turn, were_alive: list[bool]) -> Iterator[Pair]:
    events = [it for it in arena.events[: arena.round.events] if were_alive[it.robot]]
    simulated: list[list[Any]] = [
        [int(it.robot), Kind(it.kind).name.lower(), *_values(it, EVENT_FIELDS[Kind(it.kind)])]
        for it in events
    ]
    # A robot gets its events sorted anew, so their order here is no part of the rules.
    ours, theirs = (sorted(rows, key=lambda row: row[:3]) for rows in (simulated, turn.events))
    labels = [[f"robot {row[0]:g} {row[1]}" for row in rows] for rows in (theirs, ours)]
    yield "events", labels[0], labels[1]
    for label, recorded, own in zip(labels[0], theirs, ours):
        yield from _pairs(label, EVENT_FIELDS[KINDS[str(own[1])]], recorded[2:], own[2:])


def _run_samples(recording: Recording) -> Iterator[tuple[int, Pair]]:
    """Each is given the recorded state and events, and must give the recorded commands."""
    for index, entrant in enumerate(recording.header.robots):
        if entrant.controller not in _SAMPLES:
            continue
        arena, perform = _stage(recording.header)
        robot, act = arena.robots[index], _SAMPLES[entrant.controller]
        for turn in recording.turns:
            commands, state = turn.set[index], turn.state[index]
            if commands is None:
                break
            standing = {name: getattr(robot, name).item() for name in Commands.model_fields}
            perform(act, index)
            for name, value in (standing | commands.model_dump(exclude_none=True)).items():
                given = getattr(robot, name).item()
                if not (math.isnan(value) and math.isnan(given)):
                    yield turn.t, (f"{entrant.controller}'s command {name}", value, given)
            _show(arena, index, turn, state or [])
            act = _Act.RUN_SAMPLE.value


def _show(arena: Arena, index: int, turn: Turn, state: list[float]) -> None:
    for name, value in [*zip(STATE_FIELDS[2:], state[2:]), *_ONE_TURN.items()]:
        setattr(arena.robots[index], name, value)
    rows = [row for row in turn.events if row[0] == index]
    arena.round.turn, arena.round.events = turn.t, len(rows)
    for event, (_, kind, *values) in zip(arena.events, rows):
        event.robot, event.kind, event.turn = index, KINDS[str(kind)], turn.t
        for name, field in zip(EVENT_FIELDS[KINDS[str(kind)]], values):
            setattr(event, name, field)


def _values(record: object, names: Sequence[str]) -> list[float]:
    return [float(getattr(record, name)) for name in names]


def _pairs(
    owner: str, names: Sequence[str], recorded: Sequence[Any], simulated: Sequence[Any]
) -> Iterator[Pair]:
    for name, theirs, ours in zip(names, recorded, simulated):
        yield f"{owner} {name}", float(theirs), float(ours)
