import pytest

import sandlot
from helpers import RECORDINGS, lines_in, written
from sandlot.checks.verification import PACKAGED

PATHS = {
    path.name.removesuffix(".jsonl.gz"): path
    for folder in (RECORDINGS / "robocode", PACKAGED[1])
    for path in sorted(folder.glob("*.gz"))
}


@pytest.mark.parametrize("name", PATHS)
def test_the_recording_replays(name):
    (result,) = sandlot.verify(PATHS[name])
    assert result.mismatch is None
    assert result.free_error < 1e-11
    assert (result.step_error is not None) == name.startswith("sample_")


@pytest.mark.parametrize(
    ("line", "place", "field"),
    [
        (60, ("state", 1, 0), "robot 1 x"),
        (60, ("state", 0, 6), "robot 0 energy"),
        (60, ("events", 0, 3), "robot 0 scan distance"),
        (50, ("fired", 0, 3), "bullet 0 heading"),
        (50, ("bullets", 0, 2), "bullet 0 y"),
        (-1, ("scores", 1, 4), "robot 1 ram_damage"),
    ],
)
def test_one_altered_value_is_named_with_its_turn(line, place, field):
    lines = lines_in(PATHS["sample_tracker_ramfire"])
    holder = lines[line]
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] += 1e-8
    mismatch = sandlot.verify(written(lines))[0].mismatch
    assert (mismatch.tick, mismatch.field) == (line % (len(lines) - 1), field)


def test_a_missing_event_is_noticed():
    lines = lines_in(PATHS["sample_tracker_ramfire"])
    del lines[60]["events"][0]
    assert "turn 60, events" in str(sandlot.verify(written(lines))[0].mismatch)


def test_another_robots_commands_are_noticed():
    lines = lines_in(PATHS["sample_tracker_ramfire"])
    lines[0]["robots"][1]["controller"] = "sample.Fire"
    assert "sample.Fire's command" in sandlot.verify(written(lines))[0].mismatch.field


@pytest.mark.parametrize("name", ["ramming", "wall_hits"])
def test_the_versions_differ(name):
    lines = lines_in(PATHS[name])
    lines[0]["engine"] = "Robocode 1.11.1"
    assert not sandlot.verify(written(lines))[0].passed


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "line 131"),
        (lambda text: text.rpartition('{"end"')[0], "line 130"),
        (lambda text: text.replace("1.9.3.9", "1.7"), "Sandlot replays 1.9.3.9 and 1.11.1"),
        (lambda text: text.replace('"death"', '"birth"'), "an event"),
        (lambda text: text.replace("[null, null]", "[null]"), "other robots"),
        (lambda text: text.replace('"width": 800', '"width": 1e9'), "width"),
        (lambda text: text.replace('"order"', '"sentry_border"'), "key 'sentry_border'"),
        (lambda text: text.replace('"leader"', '"junior"'), "key 'junior'"),
        (lambda text: text.replace('["x", "y"', '["y", "x"'), "state_fields must be"),
        (lambda text: text.replace('"team": null', '"team": 0'), "leader is its first"),
    ],
)
def test_a_damaged_recording_is_refused_with_the_place(damage, message):
    path = written(lines_in(PATHS["mutual_kill"]))
    path.write_text(damage(path.read_text()))
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.verify(path)
