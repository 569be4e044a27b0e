"""Work that would hold up the window, done on another thread."""

import logging
import threading
from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal, Slot

from mobile_explorer_core._errors import ExplorerError

T = TypeVar("T")

_log = logging.getLogger(__name__)


class _Relay(QObject):
    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @Slot(object)
    def _call(self, call: Callable[[], None]) -> None:
        call()


@cache
def _relay() -> _Relay:
    return _Relay()


def poster(owner: QObject) -> Callable[[Callable[[], object]], None]:
    """A function by which any thread has a call made on the window's, while `owner` exists.

    Call this on the window's thread.
    """
    relay = _relay()
    return lambda call: relay.posted.emit(lambda: shiboken6.isValid(owner) and call())


def explain(error: BaseException) -> str:
    """A line for the person. What was not foreseen also goes to the log."""
    if isinstance(error, ExplorerError):
        return str(error)
    _log.error("Unexpected failure", exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error}). The log file has the details."


def run_job(
    owner: QObject,
    work: Callable[[], T],
    done: Callable[[T], object],
    failed: Callable[[str], object],
) -> None:
    """Do `work` on a new thread; then call `done` or `failed` on the window's."""
    post = poster(owner)

    def run() -> None:
        try:
            post(partial(done, work()))
        except Exception as error:
            post(partial(failed, explain(error)))

    threading.Thread(target=run, name="job", daemon=True).start()
