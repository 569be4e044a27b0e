"""From a list of strokes to a JPEG.

The screen is painted and encoded in horizontal bands, which are joined at JPEG restart markers.
A band seen before is reused, so a ticking label costs one band and not a whole frame.
"""

import io
import struct
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from PIL import Image

from mobile_explorer_core._devices.virtual.android import sprites
from mobile_explorer_core._screens.frame import Frame
from mobile_explorer_core._screens.tree import Bounds

WIDTH, HEIGHT = 1080, 2400
#: JPEG works in squares of this many pixels, so a band's height is a multiple of it.
_BLOCK = 16
_BAND = 6 * _BLOCK
_START_OF_FRAME, _START_OF_SCAN, _END_OF_IMAGE = b"\xff\xc0", b"\xff\xda", b"\xff\xd9"


class Stroke(NamedTuple):
    kind: Literal["fill", "veil", "text", "bold", "icon", "picture"]
    bounds: Bounds
    colour: str = ""
    content: str = ""
    """The text, the icon's name or the picture's subject."""
    amount: int = 0
    """A fill's corner radius, a veil's opacity of 255, a text's size or a picture's frame."""

    def moved(self, across: int) -> "Stroke":
        left, top, right, bottom = self.bounds
        return self._replace(bounds=(left + across, top, right + across, bottom))


def paint(strokes: Iterable[Stroke]) -> Frame:
    bands: list[list[Stroke]] = [[] for _ in range(HEIGHT // _BAND)]
    for stroke in strokes:
        kind, (left, top, right, bottom), colour, content, amount = stroke
        for index in range(max(top // _BAND, 0), min(-(-bottom // _BAND), len(bands))):
            upper, lower = top - index * _BAND, bottom - index * _BAND
            if kind == "veil" or (kind == "fill" and not amount):
                # Cut to the band, so that plain bands are equal wherever they are.
                upper, lower = max(upper, 0), min(lower, _BAND)
                if kind == "fill" and (left, upper, right, lower) == (0, 0, WIDTH, _BAND):
                    bands[index].clear()
            bands[index].append(Stroke(kind, (left, upper, right, lower), colour, content, amount))
    parts = [_header()]
    for index, band in enumerate(bands):
        parts += [_scan(tuple(band)), bytes((0xFF, 0xD0 + index % 8))]
    parts[-1] = _END_OF_IMAGE
    return Frame(b"".join(parts))


@lru_cache(maxsize=4096)
def _scan(strokes: tuple[Stroke, ...]) -> bytes:
    image = Image.new("RGB", (WIDTH, _BAND))
    for stroke in strokes:
        _draw(image, stroke)
    return _encode(image)[1]


def _draw(image: Image.Image, stroke: Stroke) -> None:
    kind, bounds, colour, content, amount = stroke
    left, top, right, bottom = bounds
    size = right - left, bottom - top
    if kind == "picture":
        image.paste(sprites.landscape(content, amount, *size), (left, top))
    elif kind == "fill" and not amount:
        image.paste(colour, bounds)
    elif kind == "fill":
        image.paste(colour, (left, top), sprites.rounded_mask(*size, amount))
    elif kind == "veil":
        image.paste(colour, (left, top), Image.new("L", size, amount))
    elif kind == "icon":
        image.paste(colour, (left, top), sprites.icon_mask(content, size[0]))
    else:
        image.paste(colour, (left, top), sprites.text_mask(content, amount, kind == "bold"))


def _encode(band: Image.Image) -> tuple[bytes, bytes]:
    """A band's JPEG headers, and its compressed pixels."""
    buffer = io.BytesIO()
    band.save(buffer, "JPEG", quality=80, subsampling="4:2:0")
    data = buffer.getvalue()
    scan = data.index(_START_OF_SCAN) + len(_START_OF_SCAN)
    start = scan + int.from_bytes(data[scan : scan + 2])
    return data[:start], data[start : -len(_END_OF_IMAGE)]


@cache
def _header() -> bytes:
    """A band's headers, changed to the full height with a restart after every band."""
    header = bytearray(_encode(Image.new("RGB", (WIDTH, _BAND)))[0])
    struct.pack_into(">H", header, header.index(_START_OF_FRAME) + 5, HEIGHT)
    blocks = -(-WIDTH // _BLOCK) * (_BAND // _BLOCK)
    scan = header.index(_START_OF_SCAN)
    header[scan:scan] = b"\xff\xdd" + struct.pack(">HH", 4, blocks)
    return bytes(header)
