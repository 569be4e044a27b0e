from contextlib import closing

import pytest

from mobile_explorer_core._devices.adb.discovery import find_phone
from mobile_explorer_core._devices.adb.phone import AdbPhone
from tests.support.phones.adb_server import serve_phone
from tests.support.phones.finger import Finger


@pytest.fixture
def server():
    with serve_phone() as server:
        yield server


@pytest.fixture
def android(server):
    return server.android


@pytest.fixture
def phone(server):
    with closing(AdbPhone(find_phone(), timeout=3)) as phone:
        yield phone


@pytest.fixture
def impatient(server):
    """For tests that wait for a timeout."""
    server.android.phone.peek()
    with closing(AdbPhone(find_phone(), timeout=0.6)) as phone:
        yield phone


@pytest.fixture
def finger(android):
    """Works the phone directly, to set a scene: adb sees none of it."""
    return Finger(android.phone, android.clock)
