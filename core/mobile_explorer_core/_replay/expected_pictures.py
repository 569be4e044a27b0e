"""Knows the pictures of the next taped calls by their base64, which is quicker than decoding."""

from collections import deque

from mobile_explorer_core._record.inline_pictures import InlinePicture, InlinePictures
from mobile_explorer_core._record.sink import Blobs
from mobile_explorer_core._screens.frame import Frame

#: The new pictures of the next two calls. Their earlier ones are remembered as for any agent.
_MOST_EXPECTED = 4
_LONGEST_PREFIX = 110


class ExpectedPictures(InlinePictures):
    def __init__(self, blobs: Blobs) -> None:
        super().__init__()
        self._blobs = blobs
        self._expected: deque[tuple[str, Frame]] = deque(maxlen=_MOST_EXPECTED)

    def expect(self, shas: list[str]) -> None:
        """Of a prompt's pictures, the last are the new ones."""
        for sha in shas[-_MOST_EXPECTED // 2 :]:
            if all(frame.sha != sha for _, frame in self._expected):
                _ = (frame := Frame(self._blobs.blob(sha))).sha
                self._expected.append((InlinePicture(frame).text(), frame))

    def read(self, text: str) -> InlinePicture | None:
        for written, frame in tuple(self._expected):
            if len(text) - len(written) <= _LONGEST_PREFIX and text.endswith(written):
                return InlinePicture(frame, text[: -len(written)])
        return super().read(text)
