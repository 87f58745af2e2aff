"""All that a world, a player or a learner of your own needs, under one name."""

from sandlot.core.player import Learner, Player, Situation, Team, Tensors, Trainer, Transition
from sandlot.core.role import Role
from sandlot.core.scene import Backdrop, Shape, box, disc, line, polygon
from sandlot.core.spaces import Candidates, Continuous, Discrete, Entities, Feature, Image, Vector
from sandlot.core.world import Metric, Place, Seat, World
from sandlot.jit.decorators import compiled, kernel
from sandlot.jit.records import Record
from sandlot.learners.classic.plain import PlainLearner
from sandlot.maths.sampling import any_legal, best_legal, epsilon_greedy, softmax
from sandlot.maths.streams import Stream, below, between, normal, uniform

Trainee = Trainer
"""Its name in the released manual."""

__all__ = [
    "Backdrop",
    "Candidates",
    "Continuous",
    "Discrete",
    "Entities",
    "Feature",
    "Image",
    "Learner",
    "Metric",
    "Place",
    "PlainLearner",
    "Player",
    "Record",
    "Role",
    "Seat",
    "Shape",
    "Situation",
    "Stream",
    "Team",
    "Tensors",
    "Trainee",
    "Trainer",
    "Transition",
    "Vector",
    "World",
    "any_legal",
    "below",
    "best_legal",
    "between",
    "box",
    "compiled",
    "disc",
    "epsilon_greedy",
    "kernel",
    "line",
    "normal",
    "polygon",
    "softmax",
    "uniform",
]
