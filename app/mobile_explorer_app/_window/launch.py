"""Opens the window, or says why it cannot be opened."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from mobile_explorer_app._window.qt_startup import start_qt
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._basics.stopping import stopping_on_signals
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._settings.settings import Settings

if TYPE_CHECKING:
    from mobile_explorer_app._common.replays import Replay, Replayed
    from mobile_explorer_app._window.background.attachment import Attachment
    from mobile_explorer_app._window.main_window import MainWindow
    from mobile_explorer_core._analysis.summary import Summary

_CLOSED_EARLY = "The window was closed before the run had ended."


def open_window(
    session: Path | None = None,
    settings: Settings | None = None,
    device: Device | None = None,
    reasoner: Reasoner | None = None,
) -> int:
    """Returns the exit status once the window is closed. Raises UsageError if it cannot open."""

    def begin(window: "MainWindow") -> None:
        if session:
            window.open_session(session)

    return _show(begin, settings, device, reasoner)[1]


def attach_in_window(
    attachment: "Attachment", settings: Settings | None, stepping: bool, echo: int
) -> "tuple[Summary, Path]":
    """Once the window is closed: how the last attached run went, or else raises why it did not.

    What the command prints also goes to the file descriptor `echo`.
    """

    def begin(window: "MainWindow") -> None:
        window.bench.runner.output.echo = echo
        window.attach(attachment, stepping)

    result = _show(begin, settings)[0].bench.runner.attached_result
    if not isinstance(result, tuple):
        raise result or ExplorerError(_CLOSED_EARLY)
    return result


def replay_in_window(replay: "Replay", echo: int) -> "Replayed":
    """It waits before the first action. Returns the last result once the window is closed."""
    from mobile_explorer_app._window.background.attachment import Attachment

    def begin(window: "MainWindow") -> None:
        window.bench.runner.output.echo = echo
        window.attach(Attachment.of_replay(replay), stepping=True)

    runner = _show(begin)[0].bench.runner
    if runner.replayed is None:
        failure = runner.attached_result
        raise failure if isinstance(failure, ExplorerError) else ExplorerError(_CLOSED_EARLY)
    return runner.replayed


def _show(
    begin: "Callable[[MainWindow], None]",
    settings: Settings | None = None,
    device: Device | None = None,
    reasoner: Reasoner | None = None,
) -> "tuple[MainWindow, int]":
    app = start_qt()
    from PySide6.QtCore import QTimer

    from mobile_explorer_app._window.background.embedding_process import EmbeddingProcess
    from mobile_explorer_app._window.background.garbage_collection import keeping_responsive
    from mobile_explorer_app._window.background.jobs import finish_jobs
    from mobile_explorer_app._window.main_window import MainWindow
    from mobile_explorer_core._language.embedding_model import EmbeddingModel

    EmbeddingModel.loader = EmbeddingProcess
    window = MainWindow(settings, device, reasoner)
    begin(window)
    window.show()
    hook, sys.excepthook = sys.excepthook, lambda _kind, error, _trace: window.report(error)

    def close() -> None:
        window.quit()
        app.exit()

    def abort() -> None:
        if control := window.bench.runner.control:
            control.abort()

    try:
        # A handler runs in the middle of any code, so the closing is left to the event loop.
        with stopping_on_signals(lambda: QTimer.singleShot(0, close), abort), keeping_responsive():
            status = app.exec()
            finish_jobs()
            return window, status
    finally:
        sys.excepthook = hook
