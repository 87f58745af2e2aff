"""Where compiled code is kept between runs: one sealed file a fingerprint, the oldest pruned.

The cache only saves time, so whatever goes wrong with it is a miss and never an error.
"""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

import platformdirs

KEPT = 100
"""Files that survive pruning. One takes a few hundred kilobytes."""

_SEAL_BYTES = hashlib.sha256().digest_size


def load(key: str) -> bytes | None:
    """What was stored under `key`, if it is there and whole."""
    path = _home() / key
    try:
        sealed = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    seal, content = sealed[:_SEAL_BYTES], sealed[_SEAL_BYTES:]
    return content if seal == _seal(key, content) else None


def store(key: str, content: bytes) -> None:
    home = _home()
    draft = home / f"{key}.{os.urandom(8).hex()}"
    with suppress(OSError):
        home.mkdir(parents=True, exist_ok=True)
        _make_room(home)
        try:
            draft.write_bytes(_seal(key, content) + content)
            draft.replace(home / key)
        finally:
            draft.unlink(missing_ok=True)


def _home() -> Path:
    folder = os.environ.get("SANDLOT_CACHE") or platformdirs.user_cache_path("sandlot")
    return Path(folder, "compiled")


def _seal(key: str, content: bytes) -> bytes:
    """Machine code with one wrong bit would still load, and so would another key's."""
    return hashlib.sha256(key.encode() + content).digest()


def _make_room(home: Path) -> None:
    with suppress(OSError):  # another process is pruning too
        for path in sorted(home.iterdir(), key=os.path.getmtime, reverse=True)[KEPT - 1 :]:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
