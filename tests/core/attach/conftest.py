from contextlib import closing

import pytest

from mobile_explorer_core._attach.adb.target import open_target
from mobile_explorer_core._basics.clock import VirtualClock
from tests.support.attached_run import replies
from tests.support.models.chat_server import ChatServer
from tests.support.phones.adb_server import serve_phone


@pytest.fixture
def model():
    with ChatServer() as server:
        server.replies = replies("Tap Display")
        yield server


@pytest.fixture
def server():
    """A second adb server, which stands for the computer's own."""
    with serve_phone() as server:
        yield server


@pytest.fixture
def listened(server):
    with closing(open_target("adb", VirtualClock(), explore=False)) as device:
        yield device
