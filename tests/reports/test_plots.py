"""Charts neither depend on the user's Matplotlib state nor change it."""

import os
import subprocess
import sys
from pathlib import Path

import matplotlib as mpl
import matplotlib.style
import pytest

from sandlot.reports import plots

SCRIPT = """
import os, sys
from sandlot.reports import plots
print(plots.bars(["a"], {"b": [1]}, "x", "y"))
from matplotlib import rcParams
print(os.environ["MPLBACKEND"], rcParams["text.usetex"], "matplotlib.pyplot" in sys.modules)
print(rcParams._get("backend"))
"""


def charts():
    band = plots.Band([1, 2], [3, 4], [2, 3], [4, 5])
    return plots.bars(["a"], {"b": [1]}, "x", "y"), plots.curves({"a": band, "b": band}, "x", "y")


def test_a_style_in_use_neither_shows_nor_changes():
    plain = charts()
    with mpl.style.context(["dark_background", {"savefig.bbox": "tight", "font.size": 30}]):
        before = dict(dict.items(mpl.rcParams))
        assert charts() == plain
        assert dict(dict.items(mpl.rcParams)) == before


@pytest.mark.parametrize(("backend", "is_kept"), [("module://absent", True), ("absent", False)])
def test_a_matplotlibrc_and_an_absent_backend_neither_show_nor_change(backend, is_kept):
    plain = charts()[0]
    Path("matplotlibrc").write_text("text.usetex: True\nsavefig.facecolor: black\n")
    environment = os.environ | {"MPLBACKEND": backend}
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True)
    chart, state, chosen = output.splitlines()
    assert chart == plain
    assert state == f"{backend} True False"
    assert (chosen == backend) == is_kept
