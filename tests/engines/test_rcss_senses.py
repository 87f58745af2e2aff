"""Player types and senses, beside what the server was recorded to do."""

import copy
import re

import numpy as np
import pytest

import sandlot
from helpers import RECORDINGS, lines_in, written
from sandlot.engines.rcss import senses
from sandlot.engines.rcss.parameters import Parameters
from sandlot.engines.rcss.percepts import Percept
from sandlot.engines.rcss.pitch import new_pitch
from sandlot.engines.rcss.player_types import PlayerType, draw_types, top_speed
from sandlot.maths.streams import Stream


def recording(name):
    return lines_in(RECORDINGS / "rcssserver" / f"{name}.jsonl.gz")


@pytest.mark.parametrize(
    ("pattern", "altered", "field"),
    [
        (r"(\(\(b\) \d+)", r"\g<1>1", "ball distance"),
        (r"(\(\(f c\) \S+) -?\d+", r"\1 99", "flag at 0j direction"),
        (r" k\)", ")", "player mark"),
        (r'( our \d ").', r"\g<1>b", "message"),
        (r"^\(see", "(saw", "looked"),
        (r"\(speed ", "(speed 1", "speed"),
    ],
)
def test_an_altered_percept_is_noticed(pattern, altered, field):
    lines = recording("senses")
    box = next(
        it["sensed"]["l1"]
        for it in lines[2:]
        if any(re.search(pattern, m) for m in it["sensed"]["l1"])
    )
    box[:] = [re.sub(pattern, altered, it) for it in box]
    assert sandlot.verify(written(lines))[0].mismatch.field == f"l1 {field}"


def test_a_card_or_a_type_that_was_not_recorded_is_noticed():
    lines = recording("fouls_called")
    next(it for it in lines[1:] if "yellow_card_r_1" in it.get("ref", ()))["ref"].remove(
        "yellow_card_r_1"
    )
    assert sandlot.verify(written(lines))[0].mismatch.field == "ref"
    lines = recording("player_types")
    for name in (
        "player_decay",
        "inertia_moment",
        "dash_power_rate",
        "stamina_inc_max",
        "effort_max",
    ):
        changed = copy.deepcopy(lines)
        changed[0]["types"][0][name] *= 0.99
        assert not sandlot.verify(written(changed))[0].passed, name


def test_gaussian_sight_blurs_a_distance_as_much_as_the_servers():
    header, _, *frames = recording("senses_gaussian")
    recorded = []
    for frame in frames:
        places = {name: complex(*it[:2]) for name, it in zip(header["players"], frame["p"])}
        for name, box in frame["sensed"].items():
            for team, shirt, distance in re.findall(r'\(\(p "(.)\w+" (\d)\) (\S+)', "".join(box)):
                recorded.append(float(distance) / abs(places[team.lower() + shirt] - places[name]))
    pitch, head, percept, stream = (
        new_pitch(Parameters.one(), 1, 0),
        senses.Head.one(is_gaussian=True),
        Percept.one(),
        Stream.one(),
    )
    pitch.ball.position, head.gesture.width, simulated = 10.0, 1, []
    for _ in range(300):
        senses.look(pitch, 0, head, percept, stream)
        simulated.append(percept.ball.distance / 10.0)
    assert len(recorded) > 150
    assert np.mean(simulated) == pytest.approx(np.mean(recorded), abs=0.008)
    assert np.std(simulated) == pytest.approx(np.std(recorded), rel=0.2)


def test_types_are_drawn_with_the_servers_trade_offs():
    drawn, recorded = PlayerType.many(200), recording("player_types")[0]["types"]
    draw_types(drawn, Parameters.one(), Stream.one())
    assert 0.75 < min(map(top_speed, drawn)) < 0.8 < 1.03 < max(map(top_speed, drawn)) < 1.05
    for gain, price in [
        ("player_decay", "inertia_moment"),
        ("dash_power_rate", "stamina_inc_max"),
        ("extra_stamina", "effort_max"),
        ("extra_stamina", "effort_min"),
    ]:
        theirs = np.array([(it[gain], it[price]) for it in recorded]).T
        assert np.polyfit(drawn[gain], drawn[price], 1) == pytest.approx(np.polyfit(*theirs, 1))
        assert drawn[gain].min() < theirs[0].min() < theirs[0].max() < drawn[gain].max()
