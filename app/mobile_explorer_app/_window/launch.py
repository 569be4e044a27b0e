"""Opens the window, or says why it cannot be opened."""

import sys
from pathlib import Path

from mobile_explorer_app._window.qt_startup import start_qt
from mobile_explorer_core._devices.interface.device import Device
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._settings import Settings
from mobile_explorer_core._stopping import stopping_on_signals


def open_window(
    session: Path | None = None,
    settings: Settings | None = None,
    device: Device | None = None,
    reasoner: Reasoner | None = None,
) -> int:
    """Returns the exit status once the window is closed. Raises UsageError if it cannot open."""
    app = start_qt()
    from PySide6.QtCore import QTimer

    from mobile_explorer_app._window.background.embedding_process import EmbeddingProcess
    from mobile_explorer_app._window.background.garbage_collection import keeping_responsive
    from mobile_explorer_app._window.background.jobs import finish_jobs
    from mobile_explorer_app._window.main_window import MainWindow
    from mobile_explorer_core._embedding_model import EmbeddingModel

    EmbeddingModel.loader = EmbeddingProcess
    window = MainWindow(settings, device, reasoner)
    if session:
        window.open_session(session)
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
            return status
    finally:
        sys.excepthook = hook
