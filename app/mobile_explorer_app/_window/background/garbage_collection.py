"""Collects garbage on the window's thread, in short pieces.

Python's own collector runs on any thread, where deleting a Qt object is unsafe, and stalls the
window while it walks a long session. tests/benchmarks/garbage.py measures it.
"""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QTimer

#: How long the window's thread waits, at most, each time it wants the interpreter back.
_SWITCH_SECONDS = 0.0005
_COLLECT_MS = 250  # Often enough that each collection has few objects to walk.
_BURST = 10_000  # So many new objects mean an import or a session, which are there to stay.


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
    """Skips old objects and bursts, which are slow to walk. Reference counts still free them."""
    new, collections, _ = gc.get_count()
    if new > _BURST:
        gc.freeze()
    else:
        gc.collect(1 if collections >= 10 else 0)
