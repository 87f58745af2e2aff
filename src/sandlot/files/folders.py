"""Folders that one command writes to at a time, and that a failed command leaves as they were."""

import errno
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

import filelock

from sandlot.errors import SandlotError

_LOCK = ".lock"
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP)


@contextmanager
def claimed(
    folder: Path, files: Sequence[str] = (), holds_work: Callable[[], bool] = lambda: False
) -> Iterator[None]:
    """Make `folder` and hold its lock.

    If the block fails before the folder `holds_work`, whichever of `files` are new are removed,
    and so are the folders that were made.
    """
    made = list(takewhile(lambda it: not it.exists(), [folder, *folder.parents]))
    had_lock = (folder / _LOCK).exists()
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        new = [folder / name for name in files if not (folder / name).exists()]
        try:
            yield
        except Exception:
            if not holds_work():
                for path in [*new, *[folder / _LOCK] * (not had_lock), *made]:
                    with suppress(OSError):
                        path.rmdir() if path.is_dir() else path.unlink()
            raise


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """A file system without locks, as some clusters have, is written to without one."""
    lock = filelock.FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise SandlotError(f"Another command is writing to {folder}. Wait for it to end.") from None
    except NotImplementedError:
        pass
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    try:
        yield
    finally:
        lock.release()
