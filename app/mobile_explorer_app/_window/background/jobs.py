"""Work that would hold up the window, done on another thread."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal, Slot

from mobile_explorer_app._common.error_messages import explain

T = TypeVar("T")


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

    def post(call: Callable[[], object]) -> None:
        # Once the program is ending, Qt has deleted the relay, and nobody waits for the call.
        with suppress(RuntimeError):
            relay.posted.emit(lambda: shiboken6.isValid(owner) and call())

    return post


def run_job(
    owner: QObject,
    work: Callable[[], T],
    done: Callable[[T], object],
    failed: Callable[[str], object],
    *,
    must_finish: bool = False,
) -> None:
    """Do `work` on a new thread; then call `done` or `failed` on the window's.

    Work that writes files or holds a phone `must_finish`, even if the window closes meanwhile.
    """
    post = poster(owner)

    def run() -> None:
        try:
            post(partial(done, work()))
        except Exception as error:
            post(partial(failed, explain(error)))

    threading.Thread(target=run, name="job", daemon=not must_finish).start()


def finish_jobs() -> None:
    for thread in threading.enumerate():
        if thread.name == "job" and not thread.daemon:
            thread.join()
