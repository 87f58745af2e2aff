"""Where compiled code is kept between runs: one folder a fingerprint, the oldest pruned."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import platformdirs

KEPT = 100
"""Folders that survive pruning. One takes a few hundred kilobytes."""


def cache_folder(key: str) -> Path | None:
    """The folder for `key`, marked as just used. None if the cache cannot be written."""
    home = os.environ.get("SANDLOT_CACHE") or platformdirs.user_cache_path("sandlot")
    folder = Path(home, "compiled", key)
    try:
        is_new = not folder.exists()
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
    except OSError:
        return None
    if is_new:
        _prune(folder.parent)
    return folder


def _prune(home: Path) -> None:
    with suppress(FileNotFoundError):  # another process is pruning too
        for folder in sorted(home.iterdir(), key=os.path.getmtime)[:-KEPT]:
            shutil.rmtree(folder, ignore_errors=True)
