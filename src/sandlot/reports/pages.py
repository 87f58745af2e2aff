"""Self-contained HTML pages, made of headings, text, tables, pictures and replays."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import jinja2

from sandlot.reports.footage import Footage


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Table(NamedTuple):
    headings: Sequence[str]
    rows: Sequence[Sequence[object]]


class Picture(NamedTuple):
    address: str
    caption: str


class Gallery(NamedTuple):
    pictures: Sequence[Picture]
    small: bool = False


Block: TypeAlias = Heading | Paragraph | Table | Gallery | Footage


@dataclass(frozen=True, repr=False)
class Page:
    title: str
    blocks: Sequence[Block]

    def html(self) -> str:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("sandlot.reports"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        blocks = [(type(block).__name__, block) for block in self.blocks]
        return templates.get_template("page.html").render(title=self.title, blocks=blocks)

    def _repr_html_(self) -> str:
        """A notebook shows the page in a frame, where its styles and keys stay its own."""
        return (
            f'<iframe srcdoc="{html.escape(self.html())}" sandbox="allow-scripts" '
            'style="width: 100%; height: 760px; border: 0"></iframe>'
        )
