"""A screenshot, kept as the bytes it came in."""

import hashlib
import io
from dataclasses import dataclass, field
from functools import cached_property

import imagehash
from PIL import Image


@dataclass(frozen=True)
class Frame:
    """A PNG or JPEG picture."""

    data: bytes = field(repr=False)

    @classmethod
    def from_image(cls, image: Image.Image) -> "Frame":
        buffer = io.BytesIO()
        image.convert("RGB").save(buffer, "JPEG", quality=80)
        return cls(buffer.getvalue())

    @cached_property
    def sha(self) -> str:
        """The SHA-256 by which events refer to it."""
        return hashlib.sha256(self.data).hexdigest()

    @cached_property
    def size(self) -> tuple[int, int]:
        return self._open().size

    def image(self, within: tuple[int, int] | None = None) -> Image.Image:
        """Decode to RGB, shrunk if need be to fit `within` a width and height."""
        image = self._open()
        if within is not None:
            image.thumbnail(within, reducing_gap=1.0)
        return image.convert("RGB")

    @cached_property
    def phash(self) -> int:
        """The 64-bit perceptual hash."""
        return int(str(imagehash.phash(self.image((135, 300)))), 16)

    @cached_property
    def black(self) -> bool:
        """Whether nothing shows, as on a capture-protected screen."""
        return self.image((135, 300)).convert("L").point(lambda v: v > 8).getbbox() is None

    def _open(self) -> Image.Image:
        return Image.open(io.BytesIO(self.data), formats=("JPEG", "PNG"))


def hamming(first: int, second: int) -> int:
    return (first ^ second).bit_count()
