"""Follows the manual as a reader would: each `sh` and `python` block of a page, in order."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from forking import python
from helpers import EXAMPLES, command

PAGES = ["tutorial", "own-code", "sweeps", "environments", "networks", "leagues"]


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{page}.md" for page in PAGES)])
def test_the_commands_and_code_run(page):
    if "networks" in page or "leagues" in page:
        pytest.importorskip("torch")
    if "environments" in page:
        pytest.importorskip("stable_baselines3")
    shutil.copytree(EXAMPLES, "examples")
    text, ran = (EXAMPLES.parent / page).read_text("utf-8"), 0
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if file := re.match(r"# ([\w-]+\.\w+)\n", block):
            Path(file[1]).write_text(block, "utf-8")
        elif kind == "python":
            done = python(block)
            assert done.returncode == 0, done.stderr
            ran += 1
        for line in re.findall(r"(?:^|&& )sandlot (.*)", block, re.MULTILINE) * (kind == "sh"):
            done = command(*shlex.split(line, comments=True))
            assert done.returncode == 0, done.stderr
            ran += 1
    assert ran
