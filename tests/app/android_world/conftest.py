import pytest

from tests.support.phones.emulator import Emulator, open_env


@pytest.fixture
def emulator():
    return Emulator()


@pytest.fixture
def env(emulator, monkeypatch):
    """The engine shares the emulator's clock, which jumps ahead instead of sleeping."""
    env = open_env(emulator, monkeypatch)
    monkeypatch.setattr(
        "mobile_explorer_app._common.recorded_run.WallClock", lambda: emulator.clock
    )
    return env
