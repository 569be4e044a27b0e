import gc
import os
import signal
import socket
import sys

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# As the command does, and before it would: collecting often makes PyTorch slow to load.
gc.set_threshold(50_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def signals_are_heard():
    """Background jobs ignore Ctrl-C and `nohup` ignores a hang-up, and children inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if os.name != "nt" and signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps every test out of the user's own data folder."""
    monkeypatch.setenv("MOBILE_EXPLORER_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(autouse=True)
def no_real_adb(closed_port, monkeypatch):
    """Keeps every test away from the user's own adb server and phone."""
    monkeypatch.delenv("ADB_SERVER_SOCKET", raising=False)
    monkeypatch.delenv("ANDROID_ADB_SERVER_ADDRESS", raising=False)
    monkeypatch.setenv("ANDROID_ADB_SERVER_HOST", "127.0.0.1")
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", str(closed_port))
    monkeypatch.delenv("ANDROID_SERIAL", raising=False)
    # Python fails at once when it is called as `adb start-server`.
    monkeypatch.setenv("ADBUTILS_ADB_PATH", sys.executable)
