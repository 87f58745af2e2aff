"""Finds the user's Robocode, and the Java to run it with."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from sandlot.core.errors import SandlotError
from sandlot.lab.files import PathLike


class Installation(NamedTuple):
    library: Path
    robots: Path


_DEBIAN = Installation(
    Path("/usr/share/java/robocode.jar"), Path("/usr/share/games/robocode/robots")
)


def find_robocode(home: PathLike | None = None) -> Installation:
    """In `home`, else in ROBOCODE_HOME, else where its installer or Debian puts it."""
    home = home or os.environ.get("ROBOCODE_HOME")
    homes = [Path(home)] if home else [Path.home() / "robocode", Path("C:/robocode")]
    places = [Installation(it.resolve() / "libs" / "robocode.jar", it / "robots") for it in homes]
    for place in places if home else [*places, _DEBIAN]:
        if place.library.is_file():
            return place
    if home:
        raise SandlotError(f"{home} is not Robocode's folder: it has no libs/robocode.jar.")
    raise SandlotError(
        "Robocode was not found. Install it (on Debian: apt install robocode), "
        "or name its folder with --robocode."
    )


def java_command() -> list[str]:
    java = shutil.which("java")
    if java is None:
        raise SandlotError("Robocode needs Java, and there is no `java` on the PATH.")
    about = subprocess.run([java, "-version"], capture_output=True, text=True, errors="replace")
    found = re.search(r'version "(\d+)', about.stderr)
    version = int(found[1]) if found else 0
    return [
        *(java, "-Xmx512M", "-Djava.awt.headless=true"),
        *(["--add-opens=java.base/sun.net.www.protocol.jar=ALL-UNNAMED"] if version >= 9 else []),
        *(["-Djava.security.manager=allow"] if 18 <= version <= 23 else []),
    ]
