import re
import runpy
from pathlib import Path

import pytest

from sandlot.runs.catalogue import WORLDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_tables_are_those_of_the_code_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    refreshed = runpy.run_path(ROOT / "docs" / "refresh_tables.py")["refreshed"]
    assert refreshed(text) == text, "Run python docs/refresh_tables.py"
    for target in re.findall(r"\]\(([^)#:]+)[)#]", text):
        assert (page.parent / target).exists()


@pytest.mark.parametrize("world", WORLDS)
def test_every_world_has_its_page_and_its_gif(world):
    readme = (ROOT / "README.md").read_text("utf-8")
    assert f"(docs/{world}.md)" in readme
    assert f"(docs/images/{world}.gif)" in readme
