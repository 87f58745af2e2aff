import shutil

import pytest

import sandlot
from helpers import RECORDINGS, lines_in, written
from sandlot.checks.verification import PACKAGED

FOLDER = RECORDINGS / "rcssserver"
REPLAYABLE = sorted([*FOLDER.glob("*.gz"), *PACKAGED[0].glob("*.gz")])


def lines_of(name):
    paths = (folder / f"{name}.jsonl.gz" for folder in (FOLDER, PACKAGED[0]))
    return lines_in(next(path for path in paths if path.exists()))


@pytest.mark.parametrize("path", REPLAYABLE, ids=lambda path: path.name)
def test_the_recording_replays(path):
    (result,) = sandlot.verify(path)
    assert result.mismatch is None
    assert result.step_error < 1e-7
    assert result.free_error < 1e-4


def test_a_wrong_score_is_noticed():
    lines = lines_of("goal")
    lines[-1]["score"] = [2, 0]
    assert sandlot.verify(written(lines))[0].mismatch.field == "score"


@pytest.mark.parametrize(
    ("place", "change", "field"),
    [
        (("ball", 2), 1e-5, "ball vx"),
        (("p", 3, 1), 1e-5, "r1 y"),
        (("p", 0, 4), 1e-3, "l1 body_deg"),
        (("p", 4, 5), -0.01, "r2 stamina"),
        (("p", 1, 8), 1, "l2 capacity"),
        (("t",), 1, "t"),
        (("mode",), "_l", "mode"),
    ],
)
def test_one_altered_value_is_named_with_its_cycle(place, change, field):
    lines = lines_of("keepaway_3v2")
    holder, cycle = lines[100], lines[100]["t"]
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] += change
    mismatch = sandlot.verify(written(lines))[0].mismatch
    assert (mismatch.tick, mismatch.field) == (cycle, field)


@pytest.mark.parametrize(
    ("said", "altered"), [("goal_l_1", "goal_l_2"), ("kick_off_r", "offside_r")]
)
def test_an_altered_call_is_noticed(said, altered):
    lines = lines_of("goal")
    line = next(line for line in lines if line.get("ref") == [said])
    line["ref"] = [altered]
    mismatch = sandlot.verify(written(lines))[0].mismatch
    assert (mismatch.tick, mismatch.field, mismatch.simulated) == (line["t"], "ref", said)


def test_a_missing_end_of_episode_is_noticed():
    lines = lines_of("keepaway_3v2")
    ending = next(line for line in lines if "ref" in line)
    del ending["ref"]
    mismatch = sandlot.verify(written(lines))[0].mismatch
    assert (mismatch.tick, mismatch.field) == (ending["t"], "ref")


def test_a_line_up_that_the_referee_could_not_draw_is_noticed():
    lines = lines_of("keepaway_3v2")
    ending = next(n for n, line in enumerate(lines) if "ref" in line)
    lines[ending]["p"][3][0] += 5
    mismatch = sandlot.verify(written(lines[: ending + 1]))[0].mismatch
    assert (mismatch.tick, mismatch.field) == (lines[ending]["t"], "r1 x")


def test_windows_line_ends_a_byte_order_mark_and_blank_lines_change_nothing():
    path = written(lines_of("caps"))
    clean = sandlot.verify(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_text().replace("\n", "\r\n\r\n").encode())
    assert sandlot.verify(path) == clean


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "line 35"),
        (lambda text: "", "not a recording"),
        (lambda text: text.replace('"ball": [', '"ball": ["x", ', 1), "line 2"),
        (lambda text: text.replace('"dash"', '"hop"', 1), r"cmd.l\d: it has none of the forms"),
        (lambda text: text.replace('"players": [', '"players": ["r9", ', 1), "header's"),
        (lambda text: text.replace("rcssserver", "robocode", 1), "line 1"),
        (lambda text: text.replace('ball_rand": 0', 'ball_rand": 0.05'), "has noise"),
        (lambda text: text.replace('"play_on"', '"penalty_kick_l"'), "does not have"),
    ],
)
def test_a_damaged_recording_is_refused_with_the_place(damage, message):
    path = written(lines_of("caps"))
    path.write_text(damage(path.read_text()))
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.verify(path)


def test_a_folders_recordings_are_found_whatever_the_case_of_their_names(tmp_path):
    written(lines_of("caps")).rename("A.JSONL")
    shutil.copy(FOLDER / "caps.jsonl.gz", "b.Jsonl.GZ")
    assert [it.passed for it in sandlot.verify(tmp_path)] == [True, True]


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("server::ball_decai", 0.5, "'server::ball_decai' .did you mean 'server::ball_decay'"),
        ("player::ball_decay", 0.5, "no parameter 'player::ball_decay'"),
        ("server::likelier_outcome", False, "no parameter"),
        ("server::wind_force", 2, "wind_force is 2.0, and Sandlot simulates only 0"),
        ("server::forbid_kick_off_offside", False, "simulates only True"),
        ("server::tackle_cycles", 2.5, "must be a whole number"),
        ("server::use_offside", "perhaps", "must be true or false"),
        ("server::ball_decay", "nan", "must be a number"),
    ],
)
def test_a_parameter_that_cannot_be_honoured_is_named(key, value, message):
    lines = lines_of("goal")
    lines[0]["params"][key] = value
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.verify(written(lines))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"goalie": ["l1"]}, "the key 'goalie'"),
        ({"goalies": ["l9"]}, "the goalie 'l9'"),
        ({"ball_fields": ["y", "x", "vy", "vx"]}, "ball_fields must be x, y, vx, vy"),
    ],
)
def test_nothing_in_a_header_is_passed_over(change, message):
    header, *frames = lines_of("goal")
    with pytest.raises(sandlot.SandlotError, match=message):
        sandlot.verify(written([header | change, *frames]))


def test_defaults_logs_and_truth_in_words_are_accepted():
    lines = lines_of("goal")
    lines[0]["params"] |= {"wind_force": 0, "server::game_log_dir": ".", "keepaway": "false"}
    assert sandlot.verify(written(lines))[0].passed
