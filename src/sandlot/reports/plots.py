"""Charts, as SVG pictures for a page."""

import io
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandlot.core.scene import Backdrop
from sandlot.reports.easel import Axes, EngFormatter, Figure, FigureCanvasSVG, own_style
from sandlot.reports.pictures import data_address


class Band(NamedTuple):
    """A curve with its interval."""

    x: ArrayLike
    mean: ArrayLike
    low: ArrayLike
    high: ArrayLike


def curves(bands: Mapping[str, Band], x_label: str, y_label: str) -> str:
    with own_style():
        axes, lines = _axes(x_label, y_label, 0.2 * len(bands) * (len(bands) > 1)), []
        for band in bands.values():
            (line,) = axes.plot(
                band.x, band.mean, linewidth=1.2, marker="." * (np.size(band.x) < 9)
            )
            axes.fill_between(band.x, band.low, band.high, color=line.get_color(), alpha=0.2, lw=0)
            lines.append(line)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if len(bands) > 1:
            axes.figure.legend(lines, list(bands), loc="outside lower center", frameon=False)
        return _address(axes)


def bars(
    categories: Sequence[str], heights: Mapping[str, ArrayLike], x_label: str, y_label: str
) -> str:
    with own_style():
        axes, width = _axes(x_label, y_label), 0.8 / len(heights)
        places = np.arange(len(categories))
        for number, (label, height) in enumerate(heights.items()):
            axes.bar(places - 0.4 + (number + 0.5) * width, height, width, label=label)
        axes.set_xticks(places, categories)
        axes.legend(frameon=False)
        return _address(axes)


def on_backdrop(backdrop: Backdrop, places: Mapping[str, Sequence[complex]]) -> str:
    """Dots on the lines of a world's backdrop."""
    with own_style():
        axes = _axes("", "", 0.4)
        for line in (it.points for it in backdrop.shapes if len(it.points) == 2):
            axes.plot(np.real(line), np.imag(line), color="#b8b8b8", linewidth=0.8, zorder=0)
        for label, points in places.items():
            axes.scatter(np.real(points), np.imag(points), 14, label=label, alpha=0.7, lw=0)
        low, high = backdrop.top_left, backdrop.bottom_right
        axes.set(xlim=(low.real, high.real), ylim=(high.imag, low.imag), aspect="equal")
        axes.set_axis_off()
        axes.figure.legend(loc="outside lower center", ncols=len(places), frameon=False)
        return _address(axes)


def _axes(x_label: str, y_label: str, legend_inches: float = 0.0) -> Axes:
    figure = Figure(figsize=(5.4, 3.2 + legend_inches), layout="constrained")
    FigureCanvasSVG(figure)  # so that no backend is looked for
    axes = figure.subplots()
    axes.set(xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.grid(axis="y", color="#e6e6e6")
    return axes


def _address(axes: Axes) -> str:
    file, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
    )
    return data_address("image/svg+xml", file.getvalue())
