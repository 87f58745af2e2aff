"""Matplotlib, kept apart from the user's own backend, settings and styles."""

import os
import sys
from contextlib import AbstractContextManager, suppress
from typing import Any

# The first import fails if MPLBACKEND names a backend that is not installed, as a notebook's may.
_backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
try:
    import matplotlib as mpl
    from matplotlib.axes import Axes
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter
finally:
    if _backend is not None:
        os.environ["MPLBACKEND"] = _backend
if _backend:
    with suppress(ValueError):
        mpl.rcParams["backend"] = _backend  # as the import would have, for the user's own plots

__all__ = ["Axes", "EngFormatter", "Figure", "FigureCanvasSVG", "own_style"]

# Users' names are labels here, so dollar signs must not start mathematics.
_STYLE = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "sandlot",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def own_style() -> AbstractContextManager[None]:
    """Matplotlib's own defaults with Sandlot's changes. The user's settings return afterwards."""
    defaults = mpl.rcParamsDefault
    style: Any = {name: defaults[name] for name in defaults if name != "backend"} | _STYLE
    return mpl.rc_context(style)
