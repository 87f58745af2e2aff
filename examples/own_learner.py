"""A new learner, and a scripted player, in plain Python.

sandlot check examples/own_learner.py:ExpectedSarsa
sandlot train keepaway --learner examples/own_learner.py:ExpectedSarsa --ticks 200000
sandlot eval keepaway examples/own_learner.py:Nervous
"""

import numpy as np

from sandlot import kit


class ExpectedSarsa(kit.PlainLearner):
    """Tabular Expected Sarsa (van Seijen and others, 2009)."""

    alpha: float = 0.05
    """The step size."""
    epsilon: float = 0.1
    """The share of choices that are random while learning."""

    def arrays(self, team):
        return {"q": np.zeros((team.role.states, len(team.role.actions)))}

    def choose(self, arrays, situation, stream, learning):
        values = arrays["q"][situation.state]
        return kit.epsilon_greedy(values, situation.legal, self.epsilon * learning, stream)

    def learn(self, arrays, transition):
        q, after = arrays["q"], transition.after
        ahead = q[after.state, after.legal]
        expected = (1 - self.epsilon) * ahead.max() + self.epsilon * ahead.mean()
        error = (
            transition.reward
            + transition.discount * expected
            - q[transition.state, transition.action]
        )
        q[transition.state, transition.action] += self.alpha * error


class Nervous:
    """A keeper that passes down the wider lane as soon as a taker is within 6 m."""

    def __init__(self, team):
        self.names = [feature.name for feature in team.role.features]

    def choose(self, situation, stream):
        seen = dict(zip(self.names, situation.features))
        lanes = [value for name, value in seen.items() if name.startswith("angle")]
        return 0 if seen["distance(K1,T1)"] > 6 else 1 + int(np.argmax(lanes))
