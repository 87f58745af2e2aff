"""What passes between Sandlot and its worker processes."""

from typing import Any, NamedTuple

from sandlot.jit.records import Flags, Floats


class Maker(NamedTuple):
    """How an environment is made."""

    module: str
    folder: str
    """From which the module is imported."""
    keywords: dict[str, Any]


class Outcome(NamedTuple):
    """An agent's, after a reset or a step."""

    features: Floats | None
    legal: Flags | None
    reward: float
    terminated: bool
    truncated: bool


class Failure(NamedTuple):
    message: str
