import socket
import socketserver
import subprocess
import sys
import threading
import time
from contextlib import closing
from unittest import mock

import psutil
import pytest

from mobile_explorer_core._basics.clock import WallClock
from mobile_explorer_core._basics.errors import DeviceError, DisconnectedError, UsageError
from mobile_explorer_core._devices.adb import service
from mobile_explorer_core._devices.adb.discovery import find_phone, list_phones
from mobile_explorer_core._devices.adb.tunnel import forward_port
from mobile_explorer_core._devices.adb_server.shell import said
from mobile_explorer_core._devices.registry import open_device
from mobile_explorer_core._screens.actions import Action
from tests.support.phones.adb_server import serve_phone

WIFI = "phone.invalid:5555"


def opened(spec="adb"):
    return closing(open_device(spec, WallClock()))


def test_the_list_follows_plugging_and_unplugging(server):
    server.others = {WIFI: "offline", "emulator-5554": "offline"}
    first, *others = list_phones()
    assert (first.spec, first.name, first.ready) == ("adb:LOOP0001", "Loopback Phone (USB)", True)
    assert [each.name for each in others] == [f"{WIFI} (Wi-Fi)", "emulator-5554 (emulator)"]
    server.state, server.others = None, {}
    assert list_phones() == []


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ("unauthorized", "Allow USB debugging"),
        ("offline", "cable"),
        ("no permissions (missing udev rules? user is in the plugdev group)", "udev"),
        ("recovery", "recovery mode"),
    ],
)
def test_a_phone_that_cannot_be_used_says_why(server, state, words):
    server.state = state
    [listed] = list_phones()
    assert not listed.ready
    assert words in listed.explanation
    with pytest.raises(UsageError, match=words):
        opened()


def test_a_locked_phone_says_so_and_is_left_alone(android):
    android.locked = True
    assert "Unlock" in list_phones()[0].explanation
    with pytest.raises(UsageError, match="Unlock"):
        opened()
    assert android.inputs == []
    assert android.files == {}


@pytest.mark.parametrize(
    "policy",
    [
        "    mShowingLockscreen=true mShowingDream=false",
        "      KeyguardStateMonitor\n        mIsShowing=true",
        "    mAwake=false mScreenOnEarly=false",
        "      screenState=SCREEN_STATE_ON\n      interactiveState=INTERACTIVE_STATE_SLEEP",
    ],
)
def test_older_phones_and_always_on_displays_are_seen_to_be_locked(android, policy):
    android.command = lambda words: said(policy)
    assert "Unlock" in list_phones()[0].explanation


@pytest.mark.parametrize(
    "serial", ["adb-EXAMPLE01-aBcDeF (2)._adb-tls-connect._tcp", "[fe80::1%wlan0]:5555"]
)
def test_any_serial_that_wireless_debugging_lists_works(serial):
    with serve_phone(serial=serial):
        assert list_phones()[0].name == "Loopback Phone (Wi-Fi)"
        for spec in ("adb", f"adb:{serial}"):
            with opened(spec) as phone:
                assert phone.capture().elements


def test_one_phone_that_is_listed_twice_is_reached_by_its_cable(server):
    server.others = {WIFI: "device"}
    assert find_phone().serial == "LOOP0001"
    server.android.properties["ro.serialno"] = server.android.settings["android_id"] = ""
    with pytest.raises(UsageError, match="Several phones"):
        find_phone()


def test_the_dead_entry_that_wireless_debugging_leaves_behind_is_no_second_phone():
    with serve_phone(serial="adb-EXAMPLE01-aBcDeF (2)._adb-tls-connect._tcp") as server:
        server.others = {"adb-EXAMPLE01-aBcDeF._adb-tls-connect._tcp": "offline"}
        assert find_phone().serial == server.serial
        server.others = {"adb-EXAMPLE02-aBcDeF._adb-tls-connect._tcp": "offline"}
        with pytest.raises(UsageError, match="Several phones"):
            find_phone()


def test_no_phone_and_a_wrong_serial_are_explained(server):
    with pytest.raises(UsageError, match=r"no phone 'nope'.*adb:LOOP0001"):
        opened("adb:nope")
    server.state = None
    with pytest.raises(UsageError, match="No phone is attached"):
        opened()


def test_one_of_several_phones_is_never_guessed(server, monkeypatch):
    server.others = {"OTHER": "unauthorized"}
    with pytest.raises(UsageError, match="adb:LOOP0001, adb:OTHER"):
        find_phone()
    assert find_phone("LOOP0001").serial == "LOOP0001"
    monkeypatch.setenv("ANDROID_SERIAL", "LOOP0001")
    assert find_phone().serial == "LOOP0001"


def test_the_port_is_read_at_each_call():
    for serial in ("FIRST", "SECOND"):
        with serve_phone(serial=serial):
            assert find_phone().serial == serial


def test_an_unreachable_adb_is_started_once_and_quietly(capfd):
    with (
        mock.patch("subprocess.run", wraps=subprocess.run) as run,
        pytest.raises(UsageError, match="platform-tools"),
    ):
        list_phones()
    assert [call.args[0] for call in run.mock_calls] == [[sys.executable, "start-server"]]
    assert capfd.readouterr() == ("", "")


def test_a_missing_adb_program_is_explained(monkeypatch, tmp_path):
    monkeypatch.setenv("ADBUTILS_ADB_PATH", str(tmp_path / "adb"))
    with pytest.raises(UsageError, match="platform-tools"):
        list_phones()


@pytest.mark.parametrize("port", ["many", "70000", "-1"])
def test_a_bad_port_is_explained(monkeypatch, port):
    monkeypatch.setenv("ANDROID_ADB_SERVER_PORT", port)
    with pytest.raises(UsageError, match="ANDROID_ADB_SERVER_PORT"):
        opened()


def test_an_old_adb_server_works():
    with serve_phone(version=40) as server, opened() as phone:
        assert phone.capture().elements
        assert "host:transport:LOOP0001" in server.requests


def test_only_the_services_files_are_put_on_the_phone_and_only_once(server):
    settings = dict(server.android.settings)
    for _ in range(2):
        server.requests.clear()
        with opened() as phone:
            assert phone.info.real
            assert server.service
        assert not server.service
    assert "sync:" not in server.requests
    assert list(server.android.files) == [service.LAUNCHER, service.JAR]
    assert server.android.settings == settings


def test_another_tool_holding_the_automation_service_is_named_and_not_killed(server, android):
    android.other_tool = True
    with pytest.raises(UsageError, match=r"Another tool holds.*Close Appium"):
        opened()
    programs = {each.split()[0] for each in server.requests if each.startswith("shell:")}
    start = service.START_LINE.split()[0]
    assert programs == {f"shell:{x}" for x in ("dumpsys", "getprop", "settings", "toybox", start)}


def test_a_conflict_that_arises_later_is_named_too(server, phone):
    server.service, server.android.other_tool = None, True
    for attempt in (phone.capture, phone.reconnect):
        with pytest.raises(DeviceError, match="Another tool holds"):
            attempt()


def test_a_quiet_service_is_not_taken_for_dead(server, impatient):
    time.sleep(0.8)
    server.android.calls.clear()
    assert impatient._connection._process.pool() is None
    impatient.screenshot()
    assert server.android.calls == ["takeScreenshot"]


def test_a_wifi_phone_is_connected_to_by_its_address():
    with serve_phone(serial=WIFI) as server:
        server.drop(0)
        with opened(f"adb:{WIFI}") as phone:
            assert phone.info.name == "Loopback Phone (Wi-Fi)"


@pytest.mark.parametrize("serial", ["LOOP0001", WIFI])
def test_a_phone_that_drops_during_a_tap_comes_back_without_a_second_tap(serial):
    tap = Action("tap", (5, 1200))
    with serve_phone(serial=serial) as server, opened() as phone:
        server.outage = float("inf")
        server.fail("click", "drop")
        for attempt in (lambda: phone.perform(tap), phone.capture, phone.screenshot, phone.apps):
            with pytest.raises(DisconnectedError):
                attempt()
        assert not phone.reconnect()
        server.come_back()
        assert phone.reconnect()
        assert phone.capture().elements
        assert server.android.inputs == [tap]


def test_a_phone_that_goes_silent_counts_as_dropped(server, impatient):
    server.silent = True
    with pytest.raises(DisconnectedError):
        impatient.screenshot()
    server.silent = False
    assert impatient.reconnect()


def test_a_phone_that_locks_is_waited_for(android, phone):
    android.locked = True
    with pytest.raises(DisconnectedError, match="Unlock"):
        phone.capture()
    assert phone.screenshot().size == (1080, 2400)
    assert not phone.reconnect()
    android.locked = False
    assert phone.reconnect()


class Shout(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            self.wfile.write(line.upper())


@pytest.fixture
def shouting_port(server):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Shout) as inner:
        inner.daemon_threads = True
        threading.Thread(target=inner.serve_forever, args=(0.01,), daemon=True).start()
        server.ports[8080] = inner.server_address[1]
        yield 8080
        inner.shutdown()


def shout(port, line):
    with socket.create_connection(("127.0.0.1", port), 10) as client, client.makefile("rb") as back:
        client.sendall(line)
        return back.readline()


def test_a_tunnel_reaches_the_phone_and_outlives_a_drop(server, shouting_port):
    long = b"a" * 2_000_000 + b"\n"
    with forward_port(None, shouting_port) as port:
        assert shout(port, long) == long.upper()
        server.drop()
        assert shout(port, b"") == b""
        server.come_back()
        assert shout(port, b"back\n") == b"BACK\n"
    listening = (c for c in psutil.Process().net_connections() if c.status == psutil.CONN_LISTEN)
    assert port not in [each.laddr.port for each in listening]


@pytest.mark.parametrize(("port", "words"), [(8080, "Nothing listens"), (0, "not a port")])
def test_a_tunnel_to_nowhere_is_explained(server, port, words):
    with pytest.raises(UsageError, match=words), forward_port(None, port):
        pass
