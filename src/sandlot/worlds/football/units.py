"""Features in the units of a pitch."""

from sandlot.core.spaces import Feature

Pair = tuple[float, float]


def flag(name: str) -> Feature:
    return Feature(name, "0 or 1", 0, 1, 0.5)


def metres(name: str, low: float, high: float) -> Feature:
    return Feature(name, "m", low, high, (high - low) / 8.0)


def ticks(name: str, low: float, high: float) -> Feature:
    return Feature(name, "ticks", low, high, (high - low) / 8.0)
