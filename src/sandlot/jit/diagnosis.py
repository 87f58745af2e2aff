"""Turns Numba's account of why it cannot compile into one that points at the user's line."""

import linecache
import re
import sysconfig
from pathlib import Path

from sandlot.errors import SandlotError

_PLACE = re.compile(r'File "([^"]+)", line (\d+):|\bat (.+?) \((\d+)\)$', re.MULTILINE)
_CHATTER = ("Failed in", "During:", "Pass ", "Internal error at", "raised from", "Enable logging")
_OTHERS = (Path(__file__).parents[1], Path(sysconfig.get_path("purelib"), "numba"))
_NO_ALLOCATING = "compiled code cannot make arrays, lists or strings: give it room in a field"


def explained(error: Exception, label: str) -> SandlotError:
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    blocks = text.split("Failed in nopython mode pipeline")
    reasons = (line.strip() for line in blocks[-1].splitlines()[len(blocks) > 1 :])
    reason = next((it for it in reasons if it and not it.startswith(_CHATTER)), "")
    allocates = "NRT" in text or "returning of array" in text
    reason = _NO_ALLOCATING if allocates else reason.partition(" of type ")[0].rstrip(".:")
    for match in _PLACE.finditer(blocks[-1] + text):
        file, line = (match[1] or match[3]), int(match[2] or match[4])
        if not any(Path(file).resolve().is_relative_to(it) for it in _OTHERS):
            source = linecache.getline(file, line).strip()
            return SandlotError(
                f"{file}, line {line}, cannot be compiled: {reason[:200]}.\n    {source}"
            )
    return SandlotError(f"{label} cannot be compiled: {reason[:200]}.")
