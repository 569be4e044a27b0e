"""Keeps the interpreter's own housekeeping from holding up the window."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer

#: How long the window's thread waits, at most, each time it wants the interpreter back.
_SWITCH_SECONDS = 0.0005
_COLLECT_MS = 250
_BURST = 10_000


@contextmanager
def keeping_responsive() -> Iterator[None]:
    """Garbage is collected only on this thread, where a Qt object may be deleted."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.disable()
    timer = QTimer(interval=_COLLECT_MS)
    timer.timeout.connect(_collect)
    timer.start()
    try:
        yield
    finally:
        timer.stop()
        gc.unfreeze()
        gc.enable()
        sys.setswitchinterval(interval)


def _collect() -> None:
    """Never the oldest generation, nor a burst such as an import: walking either is a stall."""
    new, collections, _ = gc.get_count()
    if new > _BURST:
        gc.freeze()
    else:
        gc.collect(1 if collections >= 10 else 0)
