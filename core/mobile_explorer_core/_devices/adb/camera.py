"""Screenshots: a true picture of the active display, or an error. Never a stand-in."""

import base64
import re

from mobile_explorer_core._basics.errors import CaptureError, DisconnectedError
from mobile_explorer_core._devices.adb.connection import (
    DROPPED,
    CallError,
    Connection,
    SilenceError,
)
from mobile_explorer_core._screens.frame import Frame

ATTEMPTS = 3
_QUALITY = 80
_PNG = b"\x89PNG\r\n\x1a\n"
# Logical display 0 gets the input. On a foldable it moves from one panel to the other.
_ACTIVE_PANEL = re.compile(r"DisplayViewport\{[^}]*\bdisplayId=0,[^}]*uniqueId='local:(\d+)'")


def take_frame(connection: Connection) -> Frame:
    """Raises CaptureError after a few attempts, or DisconnectedError if the phone is gone."""
    problem = ""
    for _ in range(ATTEMPTS):
        try:
            if frame := _from_service(connection) or by_screencap(connection):
                return frame
            problem = "no readable picture came. The app may forbid capture; try leaving it"
        except SilenceError:
            if not connection.alive():
                raise DisconnectedError(DROPPED) from None
            problem = "the phone did not answer in time. Restart it if this goes on"
        except DisconnectedError:
            connection.restart()
            problem = "the automation service keeps stopping. Restart the phone"
    raise CaptureError(f"No screenshot after {ATTEMPTS} attempts: {problem}.")


def _from_service(connection: Connection) -> Frame | None:
    """The phone's own JPEG, kept as it came. The service ignores the scale that it is given."""
    try:
        return _readable(base64.b64decode(connection.call("takeScreenshot", 1, _QUALITY) or ""))
    except (CallError, ValueError, TypeError):
        return None


def by_screencap(connection: Connection) -> Frame | None:
    panel = _ACTIVE_PANEL.search(connection.shell("dumpsys", "display"))
    output = connection.shell_bytes("screencap", "-p", *(("-d", panel[1]) if panel else ()))
    # With several displays, a warning comes before the picture.
    _, signature, rest = output.partition(_PNG)
    return _readable(signature + rest)


def _readable(data: bytes) -> Frame | None:
    frame = Frame(data)
    try:
        # This decodes it all, at a fraction of its size, and is kept for the engine.
        frame.sketch  # noqa: B018
    except CaptureError:
        return None
    return frame
