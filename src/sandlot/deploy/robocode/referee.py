"""Runs `Referee.java` in a folder of its own, and reads what it says."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sandlot.deploy.robocode.entrants import Entrant
from sandlot.deploy.robocode.installation import Installation, Java
from sandlot.deploy.robocode.jars import JAVA

_NANOSECONDS_A_TURN = 10_000_000
"""The limit is wall time. More would spare a busy machine's turns, but lengthen its stalls."""
_SAID = re.compile(r"sandlot (\w+) (.*)|(Exception|Error).*")


@contextmanager
def refereeing(
    java: Java, installation: Installation, rounds: int, sides: Sequence[Entrant]
) -> Iterator[Iterator[tuple[str, str]]]:
    """The first word and the rest of each line.

    If this process is killed, Java sees its input close, removes the folder and ends.
    """
    classes = os.pathsep.join([str(installation.library), str(JAVA)])
    entries = [word for side in sides for word in (side.listed, str(side.size))]
    with tempfile.TemporaryDirectory(prefix="sandlot-", ignore_cleanup_errors=True) as home:
        _furnish(Path(home), installation, sides)
        options = [f"-DWORKINGDIRECTORY={home}", "-cp", classes]
        with subprocess.Popen(
            [*java.command(), *options, "sandlot.Referee", home, str(rounds), *entries],
            cwd=home,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,  # a signal to our whole group must leave Java to tidy up
        ) as process:
            try:
                lines = filter(None, map(_SAID.match, process.stdout or ()))
                yield ((said[1] or "warning", said[2] or said[0]) for said in lines)
            finally:
                process.kill()


def _furnish(home: Path, installation: Installation, sides: Sequence[Entrant]) -> None:
    robots = home / "robots"
    (robots / "sample").mkdir(parents=True)
    if (installation.robots / "sample").is_dir():
        shutil.copytree(installation.robots / "sample", robots / "sample", dirs_exist_ok=True)
    for path, content in (side.file for side in sides if side.file):
        if not any(it.read_bytes() == content for it in robots.glob("*.jar")):  # both from one jar
            (robots / path).write_bytes(content)
    (home / "config").mkdir()
    settings = f"robocode.cpu.constant={_NANOSECONDS_A_TURN}\n"
    (home / "config" / "robocode.properties").write_text(settings, "ascii")
