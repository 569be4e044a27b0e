"""The screenshots and trees that pass through the adb proxy.

The proxy only keeps the bytes. They are read when a step needs them, so no read is slowed.
"""

import base64
import io
import json
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from mobile_explorer_core._basics.errors import CaptureError
from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_core._screens.frame import MAX_BYTES, Frame
from mobile_explorer_core._screens.screen import Screen

Wrapping = Literal["none", "packets", "sync", "rpc"]

NO_TREE = "The agent has not read the accessibility tree."

#: A look is a few commands. Any earlier ones have been superseded.
_MOST_OUTPUTS = 8
#: A session holds no screen with a longer side.
_LONGEST_SIDE = 16_384
_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"
_TREE_START, _TREE_END = b"<hierarchy", b"</hierarchy>"


class Output:
    """What the phone answers to one read. It may still be growing."""

    def __init__(self, wrapping: Wrapping) -> None:
        self.made = time.monotonic()
        self.whole = False
        """The phone has finished answering."""
        self._wrapping = wrapping
        self._pieces: list[bytes] = []
        self._size = 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        if self._size <= MAX_BYTES:
            self._pieces.append(data)

    def holds(self, words: bytes) -> bool:
        return words in b"".join(self._pieces)

    def result(self) -> object:
        """That of a uiautomator2 call."""
        try:
            return json.loads(b"".join(self._pieces))["result"]
        except (ValueError, LookupError, TypeError, RecursionError):
            return None

    def text(self) -> str:
        if self._wrapping == "rpc":
            return json.dumps(self.result())
        return self.content().decode(errors="replace")

    def content(self) -> bytes:
        data = b"".join(self._pieces)
        stream, parts = io.BytesIO(data), []
        with suppress(EOFError, wire.ProtocolError, ValueError):
            match self._wrapping:
                case "none":
                    return data
                case "rpc":
                    result = str(self.result()).encode(errors="replace")
                    return result if _TREE_START in result else base64.b64decode(result)
                case "packets":
                    while (packet := wire.read_packet(stream))[0] != wire.EXIT:
                        parts += [packet[1]] if packet[0] == wire.STDOUT else []
                case "sync":
                    while (frame := wire.read_sync_frame(stream))[0] == b"DATA":
                        parts.append(frame[1])
        return b"".join(parts)


class Looks:
    """The outputs that have not been read yet."""

    def __init__(self) -> None:
        self._outputs: deque[Output] = deque(maxlen=_MOST_OUTPUTS)

    def __bool__(self) -> bool:
        return bool(self._outputs)

    def add(self, output: Output) -> None:
        self._outputs.append(output)

    def forget(self) -> None:
        self._outputs.clear()

    def only_pictures(self) -> bool:
        """Whether there is a picture and no tree, told without decoding either."""
        contents = [content for each in self._outputs if (content := each.content())]
        return bool(contents) and all(map(is_picture, contents))

    def take(self) -> tuple[Frame | None, str]:
        """The newest picture, and the newest tree's text."""
        contents = [each.content() for each in reversed(self._outputs)]
        self.forget()
        frame = next(filter(None, map(picture_in, contents)), None)
        return frame, next(filter(None, map(tree_in, contents)), "")

    def screen(self, current: Screen | None, screenshot: Callable[[], Frame]) -> Screen:
        """`current` is a look with no input since."""
        from mobile_explorer_core._devices.adb.hierarchy import read_tree

        frame, xml = self.take()
        if xml:
            tree = read_tree(xml)
            unchanged = current.frame if current and current.windows == tree.windows else None
            return replace(tree.beside(frame or unchanged or screenshot()), dump=xml)
        if frame and current and frame.phash == current.frame.phash:
            return replace(current, frame=frame)
        return Screen(frame or screenshot(), tree_problem=NO_TREE)


def _picture_start(content: bytes) -> int:
    # A phone with several displays prints a warning before the picture.
    return 0 if content.startswith(_JPEG) else content.find(_PNG, 0, 2000)


def is_picture(content: bytes) -> bool:
    return _picture_start(content) >= 0


def picture_in(content: bytes) -> Frame | None:
    start = _picture_start(content)
    frame = whole_picture(content[start:]) if start >= 0 else None
    return frame if frame and max(frame.size) <= _LONGEST_SIDE else None


def whole_picture(data: bytes) -> Frame | None:
    try:
        _ = (frame := Frame(data)).sketch
    except CaptureError:
        return None
    return frame


def tree_in(content: bytes) -> str:
    start, end = content.find(_TREE_START), content.rfind(_TREE_END)
    declared = content.find(b"<?xml", 0, max(start, 0))
    start = start if declared < 0 else declared
    return (
        content[start : end + len(_TREE_END)].decode(errors="replace") if 0 <= start < end else ""
    )
