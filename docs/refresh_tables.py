"""Rewrites the docs' tables of settings, features and metrics from the code. A test checks them.

python docs/refresh_tables.py
"""

import json
import re
from pathlib import Path

import sandlot
from sandlot.runs.catalogue import learner_class, world_class
from sandlot.runs.descriptions import settings_table

MARKED = re.compile(r"(<!-- (\w+) ([\w -]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def rows_for(kind: str, name: str, role: str = "") -> list[tuple[object, ...]]:
    if kind == "learner":
        return settings_rows(name, *role.split())
    described = sandlot.describe(name)
    if kind == "settings":
        settings = described["settings"].items()
        rows = [(f"`{key}`", shown(it["value"]), it["about"]) for key, it in settings]
        return [("Setting", "Default", ""), *rows]
    if kind == "metrics":
        return [("Metric", ""), *((f"`{key}`", it) for key, it in described["metrics"].items())]
    if kind == "block":
        world = world_class(name).parse({"controls": "full"})
        block = next(it for it in world.places()[0].role.blocks if it.name == role)
        rows = [(it.name, it.unit, f"{it.low:g} to {it.high:g}") for it in block.features]
        return [(f"`{role}`", "Unit", "Range"), *rows]
    features = enumerate(described["roles"][role]["features"])
    rows = [(n, it["name"], it["unit"], f"{it['low']:g} to {it['high']:g}") for n, it in features]
    return [("", "Feature", "Unit", "Range"), *rows]


def settings_rows(learner: str, beside: str | None = None) -> list[tuple[object, ...]]:
    """Without those that are the same in the learner that it is listed `beside`."""
    own, other = (settings_table(learner_class(it)()) if it else {} for it in (learner, beside))
    rows = [
        (f"`{key}`", shown(it["value"]), it["about"])
        for key, it in own.items()
        if other.get(key) != it
    ]
    return [("Setting", "Default", ""), *rows]


def shown(value: object) -> str:
    return "" if value is None or "\n" in str(value) else f"`{json.dumps(value)}`"


def refreshed(text: str) -> str:
    def table(match: re.Match[str]) -> str:
        headings, *rows = rows_for(match[2], *match[3].split())
        lines = [headings, ["---"] * len(headings), *rows]
        return match[1] + "".join(f"| {' | '.join(map(str, it))} |\n" for it in lines) + match[4]

    return MARKED.sub(table, text)


if __name__ == "__main__":
    for page in Path(__file__).parent.glob("*.md"):
        page.write_text(refreshed(page.read_text("utf-8")), "utf-8", newline="\n")
