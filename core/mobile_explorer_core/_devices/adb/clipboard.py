"""The person's clipboard, borrowed for pasting.

Android 13 previews each change on screen, and keyboards offer the newest text above their keys.
So it is put back only as the phone is closed, when no capture follows.
"""

import time

from mobile_explorer_core._basics.errors import DeviceError
from mobile_explorer_core._devices.adb.connection import Connection

# A preview stays for 6 seconds, unless the person has asked for more time to act.
_PREVIEW_PATIENCE = 10.0
_POLL = 0.25


class Clipboard:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._theirs = ""
        self._ours: set[str] = set()

    def can_be_put_back(self) -> bool:
        """The service reads and writes plain text alone. And once a picture or a file is replaced,
        Android takes back our right to it, so nothing could offer it again."""
        return self._connection.clipboard_is_plain()

    def put(self, text: str) -> bool:
        """False if the phone does not let adb use its clipboard."""
        held = self._connection.call("getClipboard")
        if held not in self._ours:
            self._theirs = held or ""
        self._ours.add(text)
        self._connection.call("setClipboard", None, text)
        return bool(self._connection.call("getClipboard") == text)

    def give_back(self) -> None:
        """Unless the person has copied something newer."""
        if self._ours and self._connection.call("getClipboard") in self._ours:
            self._connection.call("setClipboard", None, self._theirs)
        self._ours.clear()

    def await_preview(self) -> None:
        """The phone's last owner may have given the clipboard back just now."""
        deadline = time.monotonic() + _PREVIEW_PATIENCE
        while "ClipboardOverlay" in self._connection.shell("dumpsys", "window", "windows"):
            if time.monotonic() >= deadline:
                raise DeviceError("A preview of the clipboard is showing. Dismiss it first.")
            time.sleep(_POLL)
