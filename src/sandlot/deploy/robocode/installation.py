"""Finds the user's Robocode, and the Java to run it with."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from sandlot.errors import SandlotError
from sandlot.files.whole import PathLike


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


class Java(NamedTuple):
    path: str
    version: int

    @property
    def lacks_security_manager(self) -> bool:
        """Robocode 1.9.3.9 cannot do without it, and 1.11.1 can."""
        return self.version >= 24

    def command(self) -> list[str]:
        options = ["-Xmx512M", "-Djava.awt.headless=true"]
        if self.version >= 9:
            options.append("--add-opens=java.base/sun.net.www.protocol.jar=ALL-UNNAMED")
        if self.version >= 18 and not self.lacks_security_manager:
            options.append("-Djava.security.manager=allow")
        return [self.path, *options]


def find_java() -> Java:
    path = shutil.which("java")
    if path is None:
        raise SandlotError("Robocode needs Java, and there is no `java` on the PATH.")
    about = subprocess.run([path, "-version"], capture_output=True, text=True, errors="replace")
    found = re.search(r'version "(\d+)', about.stderr)
    return Java(path, int(found[1]) if found else 0)
