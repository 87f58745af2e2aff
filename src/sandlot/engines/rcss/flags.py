"""The flags round the pitch, from which a player finds its own place."""

import numpy as np

from sandlot.engines.rcss.areas import HALF_LENGTH, HALF_WIDTH, PENALTY_X, PENALTY_Y, SURROUND
from sandlot.engines.rcss.parameters import Parameters


def flags(goal_width: float) -> dict[str, complex]:
    """By their names in `see`. "t" is at -y."""
    places = {"f c": 0j}
    for row, down in (("t", -1j), ("b", 1j)):
        places |= {f"f c {row}": down * HALF_WIDTH, f"f {row} 0": down * (HALF_WIDTH + SURROUND)}
        for end, right in (("l", -1.0), ("r", 1.0)):
            goal_line, beyond = right * HALF_LENGTH, right * (HALF_LENGTH + SURROUND)
            places |= {
                f"g {end}": goal_line,
                f"f {end} 0": beyond,
                f"f p {end} c": right * PENALTY_X,
            }
            places[f"f {end} {row}"] = goal_line + down * HALF_WIDTH
            places[f"f g {end} {row}"] = goal_line + down * goal_width / 2.0
            places[f"f p {end} {row}"] = right * PENALTY_X + down * PENALTY_Y
            for metres in range(10, 60, 10):
                places[f"f {row} {end} {metres}"] = right * metres + down * (HALF_WIDTH + SURROUND)
            for metres in range(10, 40, 10):
                places[f"f {end} {row} {metres}"] = beyond + down * metres
    return places


PLACES = np.array(list(flags(Parameters.goal_width).values()), complex)
FLAGS = len(PLACES)
