import gc
import threading
import time

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from mobile_explorer_app._window.background.garbage_collection import keeping_responsive
from mobile_explorer_app._window.main_window import MainWindow
from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._reasoners.interface.reasoner import Reasoner
from mobile_explorer_core._settings.settings import Settings
from tests.support.scripted_run import Script, record, record_follow_through
from tests.support.sessions.long_session import write_long_session
from tests.support.window_user import BY_TAPS, User

#: Started once by a library, and kept for the life of the process.
_RESIDENT = ("TMonitor",)


@pytest.fixture
def open_window(qtbot):
    """Opens windows, each with a User. Fails the test if a thread outlives them.

    `model` is a reasoner or the moves of a Script; by default it is the navigator. Other keywords
    are settings.
    """
    before, windows = set(threading.enumerate()), []

    def open_one(model=None, phone=None, clock=VirtualClock, **settings):
        reasoner = model if model is None or isinstance(model, Reasoner) else Script(model)
        window = MainWindow(Settings(**settings) if settings else None, phone, reasoner, clock)
        windows.append(window)
        window.resize(1280, 720)
        window.show()
        qtbot.waitExposed(window)
        return User(window, qtbot)

    with keeping_responsive():
        yield open_one
        for window in windows:
            window.quit()
        threads = _outliving(before)
        for window in windows:
            window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect(1)
    assert not threads, f"Left running: {threads}"


def _outliving(before, patience=10):
    deadline = time.monotonic() + patience
    while True:
        QCoreApplication.processEvents()
        new = [t for t in set(threading.enumerate()) - before if type(t).__name__ not in _RESIDENT]
        if not new or time.monotonic() > deadline:
            return new
        new[0].join(0.01)


@pytest.fixture
def user(open_window):
    """Of a window as it is at the first launch, on the virtual clock."""
    return open_window()


@pytest.fixture
def window(user):
    return user.window


@pytest.fixture(scope="session")
def explored(tmp_path_factory):
    """A session in which the agent probes, and a script turns on dark theme in four steps."""
    path = tmp_path_factory.mktemp("sessions") / "explored.mxs"
    record(path, BY_TAPS, agent="explorer")
    return path


@pytest.fixture(scope="session")
def branched(tmp_path_factory):
    return record_follow_through(tmp_path_factory.mktemp("sessions") / "branched.mxs")


@pytest.fixture(scope="session")
def troubled(tmp_path_factory):
    """A made-up session of 40 steps, with Level 2, failed rollbacks and side effects."""
    return write_long_session(tmp_path_factory.mktemp("sessions") / "troubled.mxs", 40, seed=1)
