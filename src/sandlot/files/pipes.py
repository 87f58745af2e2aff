"""A helper process that answers pickled requests on its standard streams."""

import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_PIPE_BYTES = 2**20


class ProcessDiedError(Exception):
    """Its text says how, as in "signal 9"."""


class Helper:
    """Runs `module`, which calls `serve`. It ends with this object, or with this process."""

    def __init__(self, module: str) -> None:
        path = os.pathsep.join(filter(None, sys.path))
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OMP_NUM_THREADS": "1", **os.environ, "PYTHONPATH": path},
            start_new_session=True,  # out of the reach of Ctrl-C
            pipesize=_PIPE_BYTES,
        )
        self.stop = weakref.finalize(self, _stop, self._process)

    def send(self, request: object) -> None:
        """Not while a reply is due, or both sides might wait for each other."""
        with suppress(BrokenPipeError):  # `receive` reports it
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()

    def receive(self) -> Any:
        try:
            return pickle.load(self._process.stdout)
        except (EOFError, ValueError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1.0)
            self.stop()
            code = self._process.returncode
            raise ProcessDiedError(
                f"signal {-code}" if code < 0 else f"exit status {code}"
            ) from None
        except BaseException:  # half a reply may have been read
            self.stop()
            raise


def _stop(process: Any) -> None:
    process.kill()
    with suppress(BrokenPipeError), process:  # which closes its streams, and waits
        pass


def serve(answer: Callable[[Any], object]) -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever else is printed
    while True:
        try:
            request = pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):
            os._exit(0)
        reply = pickle.dumps(answer(request), pickle.HIGHEST_PROTOCOL)
        try:
            replies.write(reply)
            replies.flush()
        except BrokenPipeError:
            os._exit(0)
