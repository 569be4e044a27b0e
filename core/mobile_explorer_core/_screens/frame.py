"""A screenshot, kept as the bytes it came in."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

import imagehash
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mobile_explorer_core._basics.errors import CaptureError

MAX_PIXELS = 40_000_000
MAX_BYTES = 40_000_000

#: Screens are compared at about this width. A JPEG decodes straight to it, far more cheaply.
_SKETCH_WIDTH = 270

Sketch = NDArray[np.uint8]


@dataclass(frozen=True)
class Frame:
    """A PNG or JPEG picture. Reading one that is damaged or huge raises CaptureError."""

    data: bytes = field(repr=False)

    @classmethod
    def from_image(cls, image: Image.Image) -> "Frame":
        buffer = io.BytesIO()
        (image if image.mode == "RGB" else image.convert("RGB")).save(buffer, "JPEG", quality=80)
        return cls(buffer.getvalue())

    @cached_property
    def sha(self) -> str:
        """The SHA-256 by which events refer to it."""
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def size(self) -> tuple[int, int]:
        with self._opened() as image:
            return image.size

    def image(self, within: tuple[int, int] | None = None) -> Image.Image:
        """Decode to RGB, shrunk if need be to fit `within` a width and height."""
        with self._opened() as image:
            if within is not None:
                image.thumbnail(within, reducing_gap=1.0)
            return image.convert("RGB")

    @cached_property
    def sketch(self) -> Sketch:
        """A small grey copy, as rows of pixels."""
        with self._opened() as image:
            factor = max(1, round(min(image.size) / _SKETCH_WIDTH))
            size = (max(1, image.width // factor), max(1, image.height // factor))
            image.draft("L", size)
            return np.asarray(image.convert("L").resize(size, Image.Resampling.BOX))

    @cached_property
    def colours(self) -> Sketch:
        """A small copy in colour, as rows of red, green and blue."""
        return np.asarray(self.image((2 * _SKETCH_WIDTH, MAX_PIXELS)))

    @cached_property
    def phash(self) -> int:
        """The 64-bit perceptual hash."""
        return phash_of(self.sketch)

    @cached_property
    def black(self) -> bool:
        """Whether nothing shows between the system bars, as on a capture-protected screen."""
        bar = len(self.sketch) // 14
        return bool(self.sketch[bar : len(self.sketch) - bar].max() <= 8)

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        try:
            image = Image.open(io.BytesIO(self.data), formats=("JPEG", "PNG"))
            if image.width * image.height > MAX_PIXELS or len(self.data) > MAX_BYTES:
                raise Image.DecompressionBombError
            yield image
        except Image.DecompressionBombError as error:
            raise CaptureError(
                f"The picture is over the limit of {MAX_PIXELS // 10**6} megapixels "
                f"or {MAX_BYTES // 10**6} MB."
            ) from error
        except (OSError, SyntaxError, ValueError) as error:
            raise CaptureError("The picture is not a whole PNG or JPEG.") from error


def phash_of(sketch: Sketch) -> int:
    bits = imagehash.phash(Image.fromarray(sketch).reduce(2)).hash
    return int.from_bytes(np.packbits(bits).tobytes())


def hamming(first: int, second: int) -> int:
    return (first ^ second).bit_count()
