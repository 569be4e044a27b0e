import subprocess

import pytest

from tests.support.models.chat_server import ChatServer


@pytest.fixture(autouse=True)
def cut_off():
    addressed = subprocess.run(["ip", "-o", "address"], capture_output=True, text=True).stdout
    assert {line.split()[1] for line in addressed.splitlines()} == {"lo"}, (
        "Run an outside agent only in a network namespace of its own."
    )


@pytest.fixture
def chat():
    with ChatServer() as chat:
        yield chat
