"""The screenshot as a model gets it."""

import io
import math
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from mobile_explorer_core._screens.element import Element
from mobile_explorer_core._screens.frame import Frame

Size = tuple[int, int]

_BOX_COLOUR = (200, 0, 120)


def fitted(size: Size, resolution: Size) -> Size:
    """`size` shrunk to fit a short and a long side, whichever way the phone is held."""
    scale = min(1.0, min(resolution) / min(size), max(resolution) / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def smart_resize(size: Size, patch: int, min_pixels: int, max_pixels: int) -> Size:
    """The size that a Qwen-family encoder gives a picture: whole patches, within an area."""
    width, height = (max(1, round(side / patch)) * patch for side in size)
    area = size[0] * size[1]
    if width * height > max_pixels:
        scale = math.sqrt(area / max_pixels)
        width, height = (max(1, math.floor(side / scale / patch)) * patch for side in size)
    elif width * height < min_pixels:
        scale = math.sqrt(min_pixels / area)
        width, height = (math.ceil(side * scale / patch) * patch for side in size)
    return width, height


# Some dialects send the last few screens again at every step.
@lru_cache(maxsize=8)
def resized(frame: Frame, size: Size) -> Frame:
    return frame if frame.size == size else _jpeg(_decoded(frame, size, "YCbCr"))


@lru_cache(maxsize=2)
def numbered(frame: Frame, size: Size, elements: tuple[Element, ...]) -> Frame:
    """The picture with a box round each control, and its number in the corner."""
    image = _decoded(frame, size, "RGB")
    across, down = size[0] / frame.size[0], size[1] / frame.size[1]
    draw = ImageDraw.Draw(image)
    for element in elements:
        left, top, right, bottom = element.bounds
        if element.tappable and left < right and top < bottom:
            box = round(left * across), round(top * down), round(right * across), bottom * down
            draw.rectangle(box, outline=_BOX_COLOUR, width=2)
            image.paste(_tag(element.index, max(10, min(size) // 30)), box[:2])
    return _jpeg(image)


@lru_cache(maxsize=512)
def _tag(number: int, height: int) -> Image.Image:
    font = ImageFont.load_default(height)
    tag = Image.new("RGB", (round(font.getlength(str(number))) + 6, height + 4), _BOX_COLOUR)
    ImageDraw.Draw(tag).text((3, 0), str(number), "white", font)
    return tag


def _decoded(frame: Frame, size: Size, mode: str) -> Image.Image:
    image: Image.Image = Image.open(io.BytesIO(frame.data), formats=("JPEG", "PNG"))
    # A JPEG decodes much faster at half size, even if whole patches then need a few pixels more.
    image.draft(mode, (max(1, size[0] * 19 // 20), max(1, size[1] * 19 // 20)))
    if image.mode not in (mode, "RGB"):
        image = image.convert("RGB")
    if image.size == size:
        return image
    return image.resize(size, Image.Resampling.BILINEAR, reducing_gap=1.0)


def _jpeg(image: Image.Image) -> Frame:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=85)
    return Frame(buffer.getvalue())
