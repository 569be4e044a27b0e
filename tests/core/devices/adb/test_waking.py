"""A screen that goes off is woken, unless that needs the person's PIN."""

from contextlib import closing

import pytest

from mobile_explorer_core._basics.clock import VirtualClock
from mobile_explorer_core._basics.errors import DisconnectedError
from mobile_explorer_core._devices.adb.discovery import find_phone
from mobile_explorer_core._devices.adb.phone import AdbPhone
from mobile_explorer_core._record import events as ev
from tests.core.devices.adb.test_runs import Run, is_dark
from tests.support.phones.adb_server import serve_phone

WAKEABLE = pytest.mark.parametrize(
    ("locked", "has_pin"),
    [(False, False), (True, False), (False, True)],
    ids=["no lock screen", "swipe to unlock", "the PIN is not yet asked for"],
)


def put_to_sleep(android, locked=True, has_pin=False):
    android.asleep, android.locked, android.has_pin = True, locked, has_pin


@WAKEABLE
def test_a_look_wakes_it_and_touches_nothing(android, phone, locked, has_pin):
    put_to_sleep(android, locked, has_pin)
    screen = phone.capture()
    assert "launcher" in screen.package and not screen.frame.black
    assert android.inputs == []


def test_it_is_woken_as_it_is_opened_and_after_a_drop(android):
    put_to_sleep(android)
    with closing(AdbPhone(find_phone())) as phone:
        assert not android.asleep
        put_to_sleep(android)
        assert phone.reconnect() and not (android.asleep or android.locked)


def test_the_mirror_lets_it_sleep(android, phone):
    put_to_sleep(android)
    assert phone.screenshot().black and android.asleep


def test_one_that_asks_for_its_pin_is_left_dark(android, phone):
    put_to_sleep(android, has_pin=True)
    with pytest.raises(DisconnectedError, match="Unlock"):
        phone.capture()
    assert not phone.reconnect() and android.asleep


@pytest.mark.slow
@pytest.mark.parametrize("has_pin", [False, True])
def test_a_screen_that_goes_off_while_the_model_thinks(has_pin):
    with serve_phone(clock=VirtualClock()) as server:

        def meddle(event):
            if isinstance(event, ev.ModelAsked):
                put_to_sleep(server.android, has_pin=has_pin)

        run = Run(server, meddle, agent="sequential", think_time=5)
        assert is_dark(server.android) != has_pin
    if has_pin:
        assert "Unlock it" in run.state.finished.error and "cable" not in run.state.finished.error
    else:
        assert run.outcome == "done" and not run.notes("disconnected")
