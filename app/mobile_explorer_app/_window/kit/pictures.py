"""Frames decoded for display, on demand and no larger than they are shown."""

import threading
from collections import OrderedDict, deque
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from mobile_explorer_app._window.kit.jobs import poster
from mobile_explorer_core._errors import ExplorerError
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._screens.frame import Frame

_THUMBNAIL = (135, 300)
_KEPT = 300
#: Older wishes are dropped, since they have been scrolled out of sight.
_WAITING = 120


def decode(frame: Frame, within: tuple[int, int]) -> QImage:
    """A null image if the picture is damaged."""
    try:
        image = frame.image(within)
    except ExplorerError:
        return QImage()
    width, height = image.size
    borrowed = QImage(image.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)


def read_frame(blobs: Blobs, sha: str) -> Frame:
    """An empty frame, which decodes to a null image, if the session lacks it."""
    try:
        return Frame(blobs.blob(sha))
    except ExplorerError:
        return Frame(b"")


class Thumbnails(QObject):
    """Decodes on another thread, newest wish first, and keeps a bounded number."""

    arrived = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._images: OrderedDict[str, QImage] = OrderedDict()
        self._wishes: deque[tuple[Blobs, str]] = deque(maxlen=_WAITING)
        self._decoding: set[str] = set()
        self._busy = False
        self._lock = threading.Lock()
        self._post = poster(self)

    def __len__(self) -> int:
        return len(self._images)

    def get(self, blobs: Blobs, sha: str) -> QImage | None:
        """None until it has `arrived`."""
        if sha in self._images:
            self._images.move_to_end(sha)
            return self._images[sha]
        with self._lock:
            if sha not in self._decoding and (blobs, sha) not in self._wishes:
                self._wishes.append((blobs, sha))
            if self._wishes and not self._busy:
                self._busy = True
                threading.Thread(target=self._work, name="thumbnails", daemon=True).start()
        return None

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._wishes:
                    self._busy = False
                    return
                blobs, sha = self._wishes.pop()
                self._decoding.add(sha)
            self._post(partial(self._keep, sha, decode(read_frame(blobs, sha), _THUMBNAIL)))

    def _keep(self, sha: str, image: QImage) -> None:
        self._images[sha] = image
        self._decoding.discard(sha)
        if len(self._images) > _KEPT:
            self._images.popitem(last=False)
        self.arrived.emit()
