"""Frames decoded for display, on demand and no larger than they are shown."""

from collections import OrderedDict
from io import BytesIO
from itertools import takewhile

from PIL import Image
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from mobile_explorer_app._window.background.jobs import run_job
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._screens.frame import Frame

#: A picture that is shrunk by less than this comes out blurred.
_SHARPNESS = 1.25
#: Older requests are dropped, since they have been scrolled out of sight.
_WAITING = 120
#: Few enough that pictures appear while the rest are decoded.
_BATCH = 12
#: Longer than the gap between two repaints of a scrub.
_CALM_MS = 80


def decode(frame: Frame, within: tuple[int, int]) -> QImage:
    """A null image if the picture is damaged."""
    try:
        width, height = frame.size  # Also refuses what is too large, or neither PNG nor JPEG.
    except ExplorerError:
        return QImage()
    # A JPEG decodes straight to a half, a quarter or an eighth of its size.
    spare = max(width / max(within[0], 1), height / max(within[1], 1))
    divisor = next((each for each in (8, 4, 2) if each * _SHARPNESS <= spare), 1)
    # No QImageReader on a QBuffer: it calls into Python while it holds a lock of Qt's, which the
    # window's thread may be waiting for while it holds the interpreter.
    if divisor > 1 and frame.data.startswith(b"\xff\xd8"):
        decoded = _small_jpeg(frame.data, (max(width // divisor, 1), max(height // divisor, 1)))
    else:
        decoded = QImage.fromData(frame.data)
    if spare <= 1 or decoded.isNull():
        return decoded
    fit, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    return decoded.scaled(*within, fit, smooth)


def _small_jpeg(data: bytes, size: tuple[int, int]) -> QImage:
    try:
        with Image.open(BytesIO(data)) as picture:
            picture.draft("RGB", size)
            (width, height), pixels = picture.size, picture.convert("RGB").tobytes()
    except (OSError, ValueError):
        return QImage()
    image = QImage(pixels, width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def read_frame(blobs: Blobs, sha: str) -> Frame:
    """An empty frame, which decodes to a null image, if the session lacks it."""
    try:
        return Frame(blobs.blob(sha))
    except ExplorerError:
        return Frame(b"")


class Thumbnails(QObject):
    """Decodes on another thread, newest request first, and keeps a bounded number.

    While requests keep coming, as in a scrub, decoding waits, so as not to slow the repaints.
    """

    arrived = Signal()

    def __init__(self, parent: QObject, within: tuple[int, int], kept: int) -> None:
        super().__init__(parent)
        self._within, self._kept = within, kept
        self._images: OrderedDict[str, QImage] = OrderedDict()
        self._requests: OrderedDict[str, Blobs] = OrderedDict()
        self._decoding: dict[str, Blobs] = {}
        self._requested = 0
        self._calm = QTimer(self, singleShot=True, interval=_CALM_MS)
        self._calm.timeout.connect(self._decode_some)

    def get(self, blobs: Blobs, sha: str) -> QImage | None:
        """None until it has `arrived`."""
        if sha in self._images:
            self._images.move_to_end(sha)
            return self._images[sha]
        if sha in self._requests:
            self._requests.move_to_end(sha)
        elif sha not in self._decoding:
            self._requests[sha] = blobs
            self._requested += 1
            self._calm.start()
            while len(self._requests) > _WAITING:
                self._requests.popitem(last=False)
        return None

    def _decode_some(self) -> None:
        if self._decoding or not self._requests or self._calm.isActive():
            return
        batch = dict(self._requests.popitem() for _ in range(min(len(self._requests), _BATCH)))
        self._decoding, requested = batch, self._requested

        def work() -> dict[str, QImage]:
            wanted = takewhile(lambda _: self._requested == requested, batch.items())
            return {sha: decode(read_frame(blobs, sha), self._within) for sha, blobs in wanted}

        def failed(_message: str) -> None:
            self._keep(dict.fromkeys(batch, QImage()))

        # Qt scales on threads of its own, and aborts if the program ends in the middle of that.
        run_job(self, work, self._keep, failed, must_finish=True)

    def _keep(self, images: dict[str, QImage]) -> None:
        self._images |= images
        for sha in self._decoding.keys() - images.keys():
            self._requests[sha] = self._decoding[sha]
            self._requests.move_to_end(sha, last=False)
        self._decoding = {}
        while len(self._images) > self._kept:
            self._images.popitem(last=False)
        self._decode_some()
        if images:
            self.arrived.emit()
