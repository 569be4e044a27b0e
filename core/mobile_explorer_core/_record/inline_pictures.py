"""Pictures within JSON: as a `data:` address or as bare base64, in either alphabet."""

import base64
import re
from collections import deque
from dataclasses import dataclass

from mobile_explorer_core._basics.errors import CaptureError
from mobile_explorer_core._screens.frame import Frame

#: How a PNG and a JPEG begin in base64.
_START = re.compile(r"(data:[^,]{0,100},)?(?=\s*(iVBORw0KGg|[/_]9j[/_]))")
#: The pictures that were last seen to decode, which takes far longer than their checksum.
_whole: deque[str] = deque(maxlen=200)


@dataclass(frozen=True, slots=True)
class InlinePicture:
    frame: Frame
    prefix: str = ""
    url_safe: bool = False

    def text(self) -> str:
        encode = base64.urlsafe_b64encode if self.url_safe else base64.b64encode
        return self.prefix + encode(self.frame.data).decode()


class InlinePictures:
    """Agents send their earlier pictures again with each prompt, so the latest are remembered."""

    def __init__(self) -> None:
        self._earlier: dict[str, InlinePicture | None] = {}
        self._latest: dict[str, InlinePicture | None] = {}

    def next_prompt(self) -> None:
        if self._latest:
            self._earlier, self._latest = self._latest, {}

    def read(self, text: str) -> InlinePicture | None:
        """None if it is not a whole PNG or JPEG."""
        if not (start := _START.match(text)):
            return None
        if text not in self._latest:
            self._latest[text] = self._earlier.get(text) or _decoded(text, start[0])
        return self._latest[text]


def _decoded(text: str, prefix: str) -> InlinePicture | None:
    written = text[len(prefix) :]
    try:
        frame = Frame(base64.urlsafe_b64decode(written + "=="))
        if frame.sha not in _whole:
            _ = frame.sketch
            _whole.append(frame.sha)
    except (ValueError, CaptureError):
        return None
    return InlinePicture(frame, prefix, url_safe="_" in written or "-" in written)
