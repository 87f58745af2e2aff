"""Where trials run: in this process, in processes of their own, or on a Dask cluster."""

import os
import queue
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from sandlot.errors import MissingExtraError, SandlotError

Result = TypeVar("Result")

_SAFE_PATH = "PYTHONSAFEPATH"
_ATTEMPTS = 3
_MOST_IN_FLIGHT = 512
_SECONDS_TO_CONNECT = 10.0


class Workers(ExitStack):
    """`call` blocks, and `count` threads may be in it at once. Leaving the block stops all work."""

    is_here = True
    """Calls run in this process."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        return function(*arguments)


class Processes(Workers):
    """Each has a pool to itself, so that one's death takes no other's trial with it."""

    is_here = False

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self._pools: list[Any] = [None] * count
        self._free: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._closed = False
        for slot in range(count):
            self._free.put(slot)
        if _SAFE_PATH not in os.environ:  # or a worker would import from the current folder
            os.environ[_SAFE_PATH] = "1"
            self.callback(os.environ.pop, _SAFE_PATH, None)
        self.callback(self._stop)

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        import loky  # unlike multiprocessing, it never runs the user's script a second time

        slot = self._free.get()
        try:
            for _ in range(_ATTEMPTS):
                if self._closed:
                    break
                if self._pools[slot] is None:
                    self._pools[slot] = loky.ProcessPoolExecutor(
                        1, initializer=_follow, initargs=(os.getpid(),)
                    )
                try:
                    result: Result = self._pools[slot].submit(function, *arguments).result()
                    return result
                except loky.BrokenProcessPool:
                    self._pools[slot] = None
            raise SandlotError(f"Its worker died {_ATTEMPTS} times. Is there enough memory?")
        finally:
            self._free.put(slot)

    def _stop(self) -> None:
        self._closed = True
        for pool in filter(None, self._pools):
            pool.shutdown(kill_workers=True)


def _follow(parent: int) -> None:
    """End this worker if its sweep is killed."""

    def watch() -> None:
        while os.getppid() == first_parent:
            time.sleep(0.5)
        os._exit(1)

    first_parent = parent if os.name == "posix" else os.getppid()
    threading.Thread(target=watch, daemon=True).start()


class Cluster(Workers):
    """Dask itself runs a dead worker's trials again. `files` are modules for every worker."""

    is_here = False

    def __init__(self, scheduler: str, files: Iterable[Path] = ()) -> None:
        if find_spec("distributed") is None:
            raise MissingExtraError(
                '--scheduler needs Dask. In Sandlot\'s folder: pip install ".[cluster]"'
            )
        from distributed import Client

        super().__init__(0)
        try:
            client: Any = Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError):
            raise SandlotError(f"No Dask scheduler answers at {scheduler}.") from None
        self._client = self.enter_context(client)
        for file in files:
            client.upload_file(str(file))
        self.count = min(2 * max(sum(client.nthreads().values()), 4), _MOST_IN_FLIGHT)

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        # As one closure, or Dask would search the arguments for tasks of its own.
        result: Result = self._client.submit(partial(function, *arguments), pure=False).result()
        return result
