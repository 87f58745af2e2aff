"""Runs Python in a new process, which is forked from one that has the libraries imported.

Importing them takes longer than most of what the tests ask of a command.
"""

import multiprocessing
import os
import shutil
import sys
import tempfile
from pathlib import Path
from subprocess import CompletedProcess
from types import ModuleType

_CONTEXT = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
_CONTEXT.set_forkserver_preload(
    [
        *("sandlot.cli.main", "sandlot.training.runner", "sandlot.reports.run_report"),
        *("scipy.stats", "matplotlib.figure", "gymnasium", "pettingzoo", "torch._dynamo"),
    ]
)


class Python(_CONTEXT.Process):
    """As `python -c CODE ARGUMENTS`. Leaving the block waits for its end."""

    def __init__(self, code, *arguments):
        super().__init__()
        self.code, self.arguments = code, [str(it) for it in arguments]
        self.environment, self.folder = dict(os.environ), Path(tempfile.mkdtemp())

    def run(self):
        os.environ.clear()
        os.environ.update(self.environment)
        for number, name in enumerate(("stdout", "stderr"), 1):
            os.dup2(os.open(self.folder / name, os.O_WRONLY | os.O_CREAT), number)
        sys.argv, sys.path[:0] = ["-c", *self.arguments], [""]
        sys.modules["__main__"] = main = ModuleType("__main__")
        exec(self.code, vars(main))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.join()
        self.output = [file.read_text("utf-8") for file in sorted(self.folder.iterdir())[::-1]]
        shutil.rmtree(self.folder)


def python(code, *arguments):
    with Python(code, *arguments) as process:
        pass
    return CompletedProcess(arguments, process.exitcode, *process.output)
