"""A team as a folder with the league's usual scripts."""

import shlex
import sys
from pathlib import Path

from sandlot.deploy.rcssserver.connections import checked_team_name
from sandlot.deploy.rcssserver.settings import arrange_team
from sandlot.errors import SandlotError
from sandlot.runs.run import POLICY, SETTINGS
from sandlot.runs.sources import Source, located, source_of

MODULE = "sandlot.deploy.rcssserver.team"
SCRIPTS = ("start.sh", "start", "kill")

_START_ALL = """\
#!/bin/sh
# Starts eleven players and the coach. For its options: start.sh --help
cd "$(dirname "$0")" || exit
# The Python that has Sandlot: $PYTHON, else the one that exported the team, else the usual one.
python=${{PYTHON:-$(command -v {python} || echo python3)}}
[ "$1" = --help ] && exec "$python" -m {module} --help
"$python" -m {module} --teamname {name} {player} "$@" &
"""
_START_ONE = """\
#!/bin/sh
# As a tournament calls it: start HOST FOLDER NUMBER. 1 keeps goal, and 12 coaches.
exec "$2/start.sh" --host "$1" --unum "$3"
"""
_KILL = """\
#!/bin/sh
# Ends the processes that this team's scripts have started on this machine.
pkill -u "$(id -u)" -f -- '-m {module} --teamname {name} ' || true
"""


def team_files(player: str, name: str | None) -> dict[str, bytes]:
    """By their paths, in a folder that is named after the team."""
    name, match = checked_team_name(name or "Sandlot"), arrange_team(player)
    match.seating()  # which refuses a player that is not soccer's
    files, source = dict[str, bytes](), source_of(match.player, match.world)
    if source == Source.CODE or any(
        source_of(it, match.world) != Source.SCRIPT for it in match.setup.seats.values()
    ):
        raise SandlotError(
            f"A team folder holds one run, table or script, and {player} needs more."
        )
    if source == Source.RUN:
        folder, player = located(match.player, match.world.name), "./run"
        files = {f"run/{it}": (folder / it).read_bytes() for it in (SETTINGS, POLICY)}
    elif source == Source.TABLE:
        files, player = {"q.txt": Path(match.player).read_bytes()}, "q.txt"
    words = {"module": MODULE, "python": shlex.quote(sys.executable), "player": player}
    for script, text in zip(SCRIPTS, (_START_ALL, _START_ONE, _KILL)):
        files[script] = text.format(
            name=name.replace("+", "[+]") if script == "kill" else name, **words
        ).encode()
    return {f"{name}/{path}": content for path, content in files.items()}
