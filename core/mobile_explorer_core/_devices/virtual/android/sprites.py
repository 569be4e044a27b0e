"""Text, icons and shapes as small masks, drawn once and kept."""

import colorsys
import json
import random
from functools import cache, lru_cache

from PIL import Image, ImageDraw, ImageFont

from mobile_explorer_resources import ROOT

_FONTS = ROOT / "phone_fonts"
#: More characters than fit across the screen in any size.
_LONGEST_LINE = 160


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    # The basic engine is in every build of Pillow, so text measures the same everywhere.
    return ImageFont.truetype(_FONTS / f"{name}.ttf", size, layout_engine=ImageFont.Layout.BASIC)


def _roboto(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    return _font("Roboto-Medium" if bold else "Roboto-Regular", size)


@cache
def _icon_codes() -> dict[str, int]:
    return dict(json.loads((_FONTS / "MaterialIcons.json").read_bytes()))


@lru_cache(maxsize=8192)
def text_width(text: str, size: int, bold: bool = False) -> int:
    return round(_roboto(size, bold).getlength(text))


def line_height(size: int) -> int:
    return size * 4 // 3


@lru_cache(maxsize=8192)
def shortened(text: str, size: int, bold: bool, width: int) -> str:
    """The text on one line, ending in an ellipsis if it is wider than `width`."""
    text = text[:_LONGEST_LINE].replace("\n", " ")
    if text_width(text, size, bold) <= width:
        return text
    room = width - text_width("…", size, bold)
    for count, character in enumerate(text):
        room -= text_width(character, size, bold)
        if room < 0:
            return text[:count].rstrip() + "…"
    return text


@lru_cache(maxsize=1024)
def wrapped(text: str, size: int, width: int) -> tuple[str, ...]:
    lines = []
    for paragraph in text.split("\n"):
        line: list[str] = []
        used = 0
        for word in paragraph.split(" "):
            needed = text_width(word[:_LONGEST_LINE] + " ", size)
            if line and used + needed > width:
                lines.append(" ".join(line))
                line, used = [], 0
            line.append(word)
            used += needed
        lines.append(" ".join(line))
    return tuple(lines)


@lru_cache(maxsize=2048)
def text_mask(text: str, size: int, bold: bool) -> Image.Image:
    mask = Image.new("L", (text_width(text, size, bold) + 4, line_height(size)))
    ImageDraw.Draw(mask).text((0, size), text, 255, _roboto(size, bold), anchor="ls")
    return mask


@lru_cache(maxsize=512)
def icon_mask(name: str, size: int) -> Image.Image:
    mask = Image.new("L", (size, size))
    font = _font("MaterialIcons-Regular", size)
    ImageDraw.Draw(mask).text((0, size), chr(_icon_codes()[name]), 255, font, anchor="ls")
    return mask


@lru_cache(maxsize=128)
def rounded_mask(width: int, height: int, radius: int) -> Image.Image:
    radius = min(radius, width // 2, height // 2)
    large = Image.new("L", (radius * 8, radius * 8))
    ImageDraw.Draw(large).ellipse((0, 0, radius * 8 - 1, radius * 8 - 1), 255)
    disc = large.reduce(4)
    mask = Image.new("L", (width, height), 255)
    for left, x in ((0, 0), (radius, width - radius)):
        for top, y in ((0, 0), (radius, height - radius)):
            mask.paste(disc.crop((left, top, left + radius, top + radius)), (x, y))
    return mask


def tint(subject: str, lightness: float = 0.42) -> str:
    """A colour that always goes with this text."""
    return _colour(random.Random(subject).random(), lightness)


def _colour(hue: float, lightness: float) -> str:
    parts = colorsys.hls_to_rgb(hue % 1, lightness, 0.45)
    return "#" + "".join(f"{round(part * 255):02x}" for part in parts)


@lru_cache(maxsize=24)
def landscape(subject: str, frame: int, width: int, height: int) -> Image.Image:
    """Hills under a sun, standing in for a photograph. Each frame pans further along them."""
    chance = random.Random(subject)
    hue = chance.random()
    image = Image.new("RGB", (width, height), _colour(hue, 0.72))
    draw = ImageDraw.Draw(image)
    sun = (width * ((chance.uniform(0.2, 0.8) + frame / 8) % 1), height * 0.24)
    draw.circle(sun, min(width, height) / 9, "#fff3d6")
    for layer in range(3):
        peaks = [chance.uniform(-0.13, 0.13) + 0.48 + layer * 0.17 for _ in range(8)]
        ridge = [(width * n / 5, height * peaks[(n + frame) % 8]) for n in range(6)]
        shade = _colour(hue + layer * 0.03, 0.52 - layer * 0.13)
        draw.polygon([*ridge, (width, height), (0, height)], shade)
    return image
