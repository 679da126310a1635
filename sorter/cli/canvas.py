"""Boxes and text, saved as SVG or as pixels. It spares the install a plotting library of 90 MB."""

import contextlib
from pathlib import Path
from typing import Literal, NamedTuple
from xml.sax.saxutils import escape

from PIL import Image, ImageColor, ImageDraw, ImageFont

_FONT_SIZE = 18
_SVG_ANCHORS = {"left": "start", "middle": "middle", "right": "end"}


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    colour: str = "black"
    opacity: float = 1


class Text(NamedTuple):
    x: float
    y: float
    """The baseline."""
    words: str
    align: Literal["left", "middle", "right"] = "left"


def save(shapes: list[Box | Text], size: tuple[int, int], path: str) -> None:
    """The format follows the name's ending."""
    if path.lower().endswith(".svg"):
        Path(path).write_text(_as_svg(shapes, *size), encoding="utf-8")
    else:
        _as_pixels(shapes, size).save(path, quality=95)


def _as_svg(shapes: list[Box | Text], width: int, height: int) -> str:
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="{_FONT_SIZE}">'
    ]
    for shape in (Box(0, 0, width, height, "white"), *shapes):
        if isinstance(shape, Box):
            lines.append(
                f'<rect x="{shape.left:g}" y="{shape.top:g}" width="{shape.right - shape.left:g}"'
                f' height="{shape.bottom - shape.top:g}" fill="{shape.colour}"'
                f' opacity="{shape.opacity:g}"/>'
            )
        else:
            lines.append(
                f'<text x="{shape.x:g}" y="{shape.y:g}" text-anchor="{_SVG_ANCHORS[shape.align]}">'
                f"{escape(shape.words)}</text>"
            )
    return "\n".join([*lines, "</svg>\n"])


def _as_pixels(shapes: list[Box | Text], size: tuple[int, int]) -> Image.Image:
    image = Image.new("RGB", size, "white")
    pen, font = ImageDraw.Draw(image, "RGBA"), _font()
    for shape in shapes:
        if isinstance(shape, Box):
            left, top, right, bottom = map(round, shape[:4])
            fill = (*ImageColor.getrgb(shape.colour), round(255 * shape.opacity))
            pen.rectangle((left, top, max(left, right - 1), max(top, bottom - 1)), fill)
        else:
            pen.text((shape.x, shape.y), shape.words, "black", font, anchor=f"{shape.align[0]}s")
    return image


def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    with contextlib.suppress(OSError):  # Pillow's own font has few letters beyond English.
        return ImageFont.truetype("DejaVuSans.ttf", _FONT_SIZE)
    return ImageFont.load_default(_FONT_SIZE)
