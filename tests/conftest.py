import os

# Before Numba is imported. Commands that the tests start inherit it.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

import pytest

from helpers import train


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_run(tmp_path):
    return train("keepaway", ticks=20_000, out=tmp_path / "small")
