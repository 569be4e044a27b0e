import pytest

from mobile_explorer_core._basics.credentials import KEY_VARIABLES
from tests.support.models.chat_server import ChatServer


@pytest.fixture
def server(monkeypatch):
    for variable in KEY_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    with ChatServer() as server:
        yield server
