"""Any settings and any actions. The tests' bounds checks turn a stray read into an error."""

from typing import Literal, get_args, get_origin

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers import diarist, game_of
from sandlot.core.player import Player
from sandlot.jit.records import column
from sandlot.runs.catalogue import WORLDS, world_class
from sandlot.runtime.random_player import RANDOM

TICKS = 250


def values_for(field):
    if field.annotation is bool:
        return st.booleans()
    if get_origin(field.annotation) is Literal:
        return st.sampled_from(get_args(field.annotation))
    if field.annotation is str:
        return st.just(field.default)
    low, high = (it.ge if hasattr(it, "ge") else it.le for it in field.metadata)
    within = (st.integers if field.annotation is int else st.floats)(low, high)
    return within | st.sampled_from([low, high, field.default])


@pytest.mark.parametrize("name", WORLDS)
@settings(
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(data=st.data())
def test_features_keep_their_ranges_and_nothing_is_nan(name, data):
    kind = world_class(name)
    fields = {key: values_for(field) for key, field in kind.model_fields.items()}
    if name == "tanks":  # the full controls and pixels have tests of their own
        fields |= {"controls": st.sampled_from(["chapter", "fine"]), "senses": st.just("features")}
        fields["rounds"] = st.integers(1, 20)
    world = kind.parse(data.draw(st.fixed_dictionaries(fields)))
    roles = [place.role for place in world.places()]
    script = Player(script=int(data.draw(st.sampled_from(list(roles[0].scripts.values())))))
    always_legal = 0 if roles[0].heads else min(len(it.actions) for it in roles)
    stubborn = diarist(1.0, data.draw(st.integers(-1, always_legal - 1)))
    player = data.draw(st.sampled_from([RANDOM, stubborn, script]))
    game = game_of(world, player, data.draw(st.integers(0, 99)), tick_by_tick=True)
    for tick in range(TICKS):
        game.play()
        assert np.isfinite(game.collect().metrics).all()
        assert np.isfinite(column(game.buffers.seat_states, "earned")).all()
        role = roles[seat := tick % len(roles)]
        low, high = np.array([(it.low, it.high) for it in role.features], np.float32).T
        features = game.sense(seat)
        assert np.flatnonzero(~((low <= features) & (features <= high))).tolist() == []
        assert 0 <= game.state(seat) < role.states
