import gc
import os

# Before Numba is imported. Commands that the tests start inherit it.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests already run on every core
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # so PyTorch's idle threads must not spin

import pytest

from helpers import train

gc.set_threshold(50_000)  # compiling makes many objects, and no garbage worth looking for


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_run(tmp_path):
    return train("keepaway", ticks=20_000, out=tmp_path / "small")


def pytest_collection_modifyitems(items):
    """The slowest file goes first, or one worker would be left with it at the end."""
    items.sort(key=lambda it: it.path.name != "test_manual.py")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs every optional tool but rcssserver, so there a skipped test is a failure."""
    report = yield
    may_skip = item.get_closest_marker("live") or not os.environ.get("SANDLOT_SKIP_NOTHING")
    if report.skipped and not may_skip:
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report
