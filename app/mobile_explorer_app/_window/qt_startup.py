"""Starts Qt. Without its libraries or a display it would abort, so those are checked first."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mobile_explorer_core._basics.errors import UsageError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon-x11-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0"
)
_INSTEAD = "Or use `mobile-explorer run GOAL`, which needs no window."


def start_qt() -> "QApplication":
    try:
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise _missing_library(error) from error
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    with _display():
        app = QApplication(["mobile-explorer"])
    app.setDesktopFileName("mobile-explorer")
    return app


def _missing_library(error: Exception) -> UsageError:
    return UsageError(
        f"The window needs a system library that is missing ({str(error).partition(': ')[0]}). "
        f"On Debian or Ubuntu: sudo apt install {_PACKAGES}. {_INSTEAD}"
    )


@contextmanager
def _display() -> Iterator[None]:
    from PySide6.QtCore import QLibraryInfo

    chosen = os.environ.get("QT_QPA_PLATFORM") or (os.environ.get("WAYLAND_DISPLAY") and "wayland")
    if sys.platform != "linux" or (chosen or "xcb") != "xcb":
        yield
        return
    if not (name := os.environ.get("DISPLAY")):
        raise UsageError(f"There is no display to open the window on. Set DISPLAY. {_INSTEAD}")
    plug_ins = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath))
    try:
        xcb = ctypes.CDLL(str(plug_ins / "platforms" / "libqxcb.so"))
    except OSError as error:
        raise _missing_library(error) from error
    xcb.xcb_connect.restype = ctypes.c_void_p
    # Held until Qt has its own connection: an X server resets when its last client leaves.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    try:
        if xcb.xcb_connection_has_error(connection):
            raise UsageError(f"The display {name} does not answer. Check DISPLAY. {_INSTEAD}")
        yield
    finally:
        xcb.xcb_disconnect(connection)
