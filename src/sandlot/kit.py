"""All that a world, a player or a learner of your own needs, under one name."""

from sandlot.core.jit import compiled, kernel
from sandlot.core.player import Learner, Player, Situation, Team, Tensors, Trainee, Transition
from sandlot.core.records import Record
from sandlot.core.scene import Backdrop, Shape, box, disc, line, polygon
from sandlot.core.streams import Stream, below, between, normal, uniform
from sandlot.core.world import Feature, Metric, Place, Role, Seat, World
from sandlot.learners.chance import any_legal, best_legal, epsilon_greedy, softmax
from sandlot.learners.plain import PlainLearner

__all__ = [
    "Backdrop",
    "Feature",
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
    "Transition",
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
