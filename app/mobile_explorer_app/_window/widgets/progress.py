"""A slow job's progress, with a button that stops it."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QApplication, QProgressBar, QWidget

from mobile_explorer_app._window.background.jobs import poster, run_job
from mobile_explorer_app._window.widgets.basic import Line, button, named, row
from mobile_explorer_core._basics.errors import ExplorerError

T = TypeVar("T")
#: Takes the fraction done and a few words. It raises once the job is to stop.
Tell = Callable[[float, str], None]

STOPPED = "Stopped. What was done is kept."
_TELL_SECONDS = 0.05  # As often as the eye can follow.


class Progress(QWidget):
    """Hidden while there is no job."""

    def __init__(self) -> None:
        super().__init__()
        self._stopped = threading.Event()
        self._words = Line("muted")
        self._bar = named(QProgressBar(textVisible=False, maximum=1000), "Progress")
        self.setLayout(row(self._words, self._bar, button("Stop", self.stop), shares=(1, 1)))
        self.hide()
        if app := QApplication.instance():
            app.aboutToQuit.connect(self.stop)

    def run(self, work: Callable[[Tell], T], then: Callable[[T | str], object]) -> None:
        """`then` gets the result, or else a message."""
        post, told_at = poster(self), 0.0
        stopped = self._stopped = threading.Event()

        def tell(fraction: float, words: str) -> None:
            nonlocal told_at
            if stopped.is_set():
                raise ExplorerError(STOPPED)
            if time.monotonic() - told_at > _TELL_SECONDS:
                told_at = time.monotonic()
                post(partial(self._show, fraction, words))

        def ended(result: T | str) -> None:
            self.hide()
            then(result)

        self._show(0, "Starting")
        self.show()
        run_job(self, partial(work, tell), ended, ended, must_finish=True)

    def stop(self) -> None:
        self._stopped.set()

    def _show(self, fraction: float, words: str) -> None:
        self._bar.setValue(round(fraction * 1000))
        self._words.say(words)
