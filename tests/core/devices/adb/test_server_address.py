"""The adb server is the one that `adb` itself would use."""

import os
import socket
import socketserver
import subprocess
import sys
import threading
from unittest import mock

import pytest

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.adb.discovery import find_phone
from mobile_explorer_core._devices.adb.server_address import server_address
from mobile_explorer_core._devices.adb.tunnel import _relay

SOCKET, ADDRESS = "ADB_SERVER_SOCKET", "ANDROID_ADB_SERVER_ADDRESS"
HOST, PORT = "ANDROID_ADB_SERVER_HOST", "ANDROID_ADB_SERVER_PORT"


@pytest.mark.parametrize(
    ("variables", "address"),
    [
        ({}, "127.0.0.1:5037"),
        ({SOCKET: "", ADDRESS: " ", PORT: ""}, "127.0.0.1:5037"),
        ({HOST: "a.invalid", PORT: "1"}, "a.invalid:1"),
        ({ADDRESS: "b.invalid", HOST: "a.invalid"}, "b.invalid:5037"),
        ({SOCKET: "tcp:c.invalid:2\r", ADDRESS: "b.invalid", PORT: "x"}, "c.invalid:2"),
        ({SOCKET: "tcp:2", ADDRESS: "b.invalid"}, "127.0.0.1:2"),
        ({SOCKET: "tcp:localhost:2"}, "127.0.0.1:2"),
        ({SOCKET: "tcp:[::1]:2"}, "[::1]:2"),
        ({SOCKET: "localfilesystem:/a b/adb"}, "/a b/adb"),
        ({SOCKET: "localabstract:adb"}, "@adb"),
    ],
)
def test_the_variables_count_in_adbs_order(variables, address):
    with mock.patch.dict(os.environ, variables, clear=True):
        assert str(server_address()) == address


@pytest.mark.parametrize("value", ["5037", "tcp:", "tcp:host", "tcp:host:0", "vsock:2:5037"])
def test_a_socket_that_cannot_be_used_is_explained(monkeypatch, value):
    monkeypatch.setenv(SOCKET, value)
    with pytest.raises(UsageError, match="tcp:HOST:PORT"):
        find_phone()


def test_a_phone_is_reached_by_either_variable(server, monkeypatch, closed_port):
    monkeypatch.setenv(HOST, "::1")
    monkeypatch.setenv(ADDRESS, "127.0.0.1")
    assert find_phone().serial == server.serial
    monkeypatch.setenv(PORT, str(closed_port))
    monkeypatch.setenv(SOCKET, f"tcp:127.0.0.1:{server.server_address[1]}")
    assert find_phone().serial == server.serial


@pytest.mark.slow
def test_a_port_that_is_not_used_may_be_anything(server):
    variables = {SOCKET: f"tcp:{server.server_address[1]}", PORT: ""}
    script = "from mobile_explorer_core._devices.adb.discovery import *; print(find_phone().spec)"
    said = subprocess.check_output([sys.executable, "-c", script], env=os.environ | variables)
    assert said.strip() == b"adb:LOOP0001"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has abstract sockets")
def test_a_phone_is_reached_through_a_unix_socket(server, monkeypatch):
    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(server.server_address) as inner:
                _relay(inner, self.request, server.closing)

    name = f"test-adb-{os.getpid()}"
    with socketserver.ThreadingUnixStreamServer(f"\0{name}", Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv(PORT, "1")
        monkeypatch.setenv(SOCKET, f"localabstract:{name}")
        assert find_phone().serial == server.serial
        relay.shutdown()


def test_no_server_is_started_here_for_one_that_is_elsewhere(monkeypatch):
    monkeypatch.setenv(ADDRESS, "far.invalid")
    with (
        mock.patch("socket.create_connection", side_effect=ConnectionRefusedError),
        mock.patch("subprocess.run") as run,
        pytest.raises(UsageError, match=r"far\.invalid:\d+\. Start it on that computer"),
    ):
        find_phone()
    assert not run.called
