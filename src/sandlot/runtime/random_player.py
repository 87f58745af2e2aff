"""The player that takes any legal action."""

from typing import NamedTuple

from sandlot.core.player import Player, Situation
from sandlot.core.role import CONTINUOUS
from sandlot.jit.decorators import compiled
from sandlot.maths.sampling import any_legal
from sandlot.maths.streams import Stream, between


@compiled
class RandomPolicy(NamedTuple):
    def choose(self, situation: Situation, stream: Stream) -> int:
        for number in range(len(situation.controls)):
            control = situation.control_ranges[number]
            if control.first_action == CONTINUOUS:
                situation.controls[number] = between(stream, control.low, control.high)
            else:
                last = control.first_action + int(control.high)
                legal = situation.legal[control.first_action : last + 1]
                situation.controls[number] = any_legal(legal, stream)
        return 0 if len(situation.controls) else any_legal(situation.legal, stream)


RANDOM = Player(RandomPolicy(), label="random players")
