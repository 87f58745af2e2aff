import numpy as np
import pytest

from sandlot.learners.deep.experience import Experience
from sandlot.learners.deep.team_steps import TeamSteps


@pytest.mark.parametrize(("decay", "first"), [(0.0, 0.25 * 4), (1.0, 0.25 * 3)])
def test_a_return_goes_on_from_whoever_decides_next(decay, first):
    # The first member decides at tick 0 and the second at 2. The team is paid 3 before the end.
    ended = np.array([False, True, False, True])
    experience = Experience(*[None] * len(Experience._fields))._replace(
        episodes=np.zeros(4, int),
        members=np.array([0, 0, 1, 1]),
        ticks=np.array([0, 5, 2, 5]),
        terminated=ended,
        notes=np.float32(3 * ended[:, None]),
    )
    returns = TeamSteps.of(experience, 2, 0.5).returns(np.float32([9, 7, 4, 7]), decay)
    assert returns[~ended].tolist() == [first, 3.0]
