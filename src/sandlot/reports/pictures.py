"""Draws scenes in software: single pictures, and GIFs."""

import base64
import io
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageDraw

from sandlot.core.scene import Backdrop, Shape
from sandlot.reports.footage import Footage

_OVERSAMPLING = 3
_GIF_COLOURS = 64
_MOST_FRAMES_A_SECOND = 25


class Painter:
    def __init__(self, backdrop: Backdrop, width: int = 480) -> None:
        span = backdrop.bottom_right - backdrop.top_left
        self._origin, self._scale = backdrop.top_left, width * _OVERSAMPLING / span.real
        height = 2 * max(1, round(width * span.imag / span.real / 2))  # video encoders need it even
        size = (width * _OVERSAMPLING, height * _OVERSAMPLING)
        self._ground = Image.new("RGB", size, backdrop.colour)
        self._draw(self._ground, backdrop.shapes)

    def paint(self, figures: Iterable[Shape] = ()) -> Image.Image:
        image = self._ground.copy()
        self._draw(image, figures)
        return image.reduce(_OVERSAMPLING)

    def _draw(self, image: Image.Image, shapes: Iterable[Shape]) -> None:
        pen = ImageDraw.Draw(image)
        for shape in shapes:
            scaled = [(point - self._origin) * self._scale for point in shape.points]
            points, radius = [(it.real, it.imag) for it in scaled], shape.radius * self._scale
            if shape.jpeg:
                (left, top), (right, bottom) = np.rint(points).astype(int).tolist()
                drawn = Image.open(io.BytesIO(shape.jpeg)).resize((right - left, bottom - top))
                image.paste(drawn, (left, top))
            elif len(points) == 1:
                pen.circle(points[0], radius, fill=shape.colour)
            elif len(points) == 2:
                pen.line(points, fill=shape.colour, width=max(1, round(2 * radius)))
            else:
                pen.polygon(points, fill=shape.colour)


def gif(footage: Footage, width: int = 400) -> bytes:
    """The footage at the world's own pace, looping."""
    painter, rate = Painter(footage.backdrop, width), footage.backdrop.ticks_a_second
    stride = int(np.ceil(rate / _MOST_FRAMES_A_SECOND))
    pictures = (painter.paint(frame.shapes) for frame in islice(footage.frames, 0, None, stride))
    first = next(pictures).quantize(_GIF_COLOURS, Image.Quantize.MAXCOVERAGE)
    rest = (picture.quantize(palette=first, dither=Image.Dither.NONE) for picture in pictures)
    file = io.BytesIO()
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=1000 * stride / rate, loop=0
    )
    return file.getvalue()


def overlay(densities: ArrayLike, colours: Sequence[str]) -> Image.Image:
    """[layer, y, x], each layer in its own ink on white."""
    layers = np.asarray(densities, float)
    strength = np.sqrt(np.minimum(layers / np.percentile(layers[layers > 0], 98), 1.0))
    inks = np.array([ImageColor.getrgb(colour) for colour in colours]) / 255.0
    light = (1.0 - strength[..., None] * (1.0 - inks[:, None, None])).prod(axis=0)
    return Image.fromarray((255.0 * light).astype(np.uint8))


def png_address(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "PNG")
    return data_address("image/png", file.getvalue())


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
