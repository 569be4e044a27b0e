"""The virtual phone behind our adb server, with faults to inject.

    with serve_phone() as server:
        device = open_device("adb", WallClock())
        server.fail("click", "http_500")      # the next tap lands, and its reply is an error
        server.android.inputs                 # every Action that arrived
        server.android.phone.truth

Faults of the link are here; those of the phone are attributes of `server.android`.
"""

import os
import select
import socket
import sys
from collections import defaultdict, deque
from contextlib import contextmanager
from unittest import mock

from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_core._devices.adb_server.android import JavaError
from mobile_explorer_core._devices.adb_server.server import AdbServer, Session, rpc_answer
from tests.support.phones.android import Android

#: These strike once the call has taken effect, which is when sending it again would do harm.
AFTER = {"http_500", "dead_object", "hang_up", "stall", "drop", "crash"}
#: These take the call's place.
INSTEAD = {"false", "null", "garbage", "security", "stale"}


@contextmanager
def serve_phone(phone=None, clock=None, **options):
    """Serve `phone`, by default a fresh virtual one on `clock`, and point the environment at it."""
    server = FaultyServer(Android(phone, clock), **options)
    with server.running(), mock.patch.dict(os.environ, server.environment):
        yield server


class FaultyServer(AdbServer):
    def __init__(self, android, **options):
        super().__init__(android, session=_FaultySession, **options)
        self.state = "device"
        """As `adb devices` prints it; None when unplugged."""
        self.others = {}
        """The states of further phones, by serial. They are only listed."""
        self.silent = False
        """Still listed, but nothing gets through, as just after leaving the Wi-Fi."""
        self.outage = 0.0
        """Seconds for which the fault "drop" keeps the phone away."""
        self.ports = {}
        """Ports on the phone, each leading to a loopback port of the test's own."""
        self.requests = []
        self._faults = defaultdict(deque)
        self._back_at = None

    @property
    def environment(self):
        """What a child process needs in order to use this server and no other."""
        return {
            "ANDROID_ADB_SERVER_HOST": "127.0.0.1",
            "ANDROID_ADB_SERVER_PORT": str(self.server_address[1]),
            "ADBUTILS_ADB_PATH": sys.executable,
            "ANDROID_SERIAL": "",
        }

    def fail(self, method, how, times=1, after=0):
        """Let `after` calls of an RPC method or shell command through, then spoil `times`."""
        assert how in AFTER | INSTEAD
        self._faults[method].extend([None] * after + [how] * times)

    def drop(self, seconds=float("inf")):
        """Take the phone away. Over USB it returns by itself; on Wi-Fi, after `adb connect`."""
        self.state = "offline" if ":" in self.serial else None
        self.service = None
        self._back_at = self.android.clock.now() + seconds

    def come_back(self):
        self._back_at = self.android.clock.now()

    def states(self, dialled=False):
        due = self._back_at is not None and self.android.clock.now() >= self._back_at
        if due and (dialled or ":" not in self.serial):
            self.state, self._back_at = "device", None
        return ({self.serial: self.state} if self.state else {}) | self.others

    def next_fault(self, method):
        return self._faults[method].popleft() if self._faults[method] else None


class _FaultySession(Session):
    def read_request(self):
        request = super().read_request()
        self.server.requests.append(request)
        return request

    def to_host(self, text):
        server = self.server
        verb, _, address = text.removeprefix("host:").partition(":")
        if verb == "disconnect":
            if address == server.serial and server.state == "offline":
                server.state = None
            answer = f"disconnected {address}"
        elif verb != "connect":
            return super().to_host(text)
        elif address == server.serial and server.state:
            answer = f"already connected to {address}"
        elif address in server.states(dialled=address == server.serial):
            answer = f"connected to {address}"
        else:
            answer = f"failed to connect to '{address}': Connection refused"
        self.wfile.write(wire.okay(answer))
        return False

    def to_phone(self, request):
        kind, _, port = request.partition(":")
        if self.server.silent:
            self.wait(lambda: True)
        elif kind == "tcp" and int(port) in self.server.ports:
            self.pass_through(socket.create_connection(("127.0.0.1", self.server.ports[int(port)])))
        else:
            super().to_phone(request)

    def run_shell(self, shell):
        fault = self.server.next_fault(shell.line.split()[0].rstrip(";"))
        if fault is None:
            super().run_shell(shell)
        elif fault in INSTEAD:
            self.wfile.write(wire.shell_answer(shell.v2, b"\x89PNG\r\n\x1a\n?"))
        else:
            output = self.server.android.shell(shell.line)
            if not self.cut_off(fault):
                self.wfile.write(wire.shell_answer(shell.v2, output.data))

    def answer_call(self, method, params):
        fault = self.server.next_fault(method)
        answer = rpc_answer(lambda: self.result(method, params, fault))
        if fault == "http_500":
            self.respond(b"Internal Server Error!!!", "500 Internal Server Error")
        elif not self.cut_off(fault):
            self.respond(answer)

    def cut_off(self, fault):
        if fault == "stall":
            self.wait(lambda: True)
        elif fault == "drop":
            self.server.drop(self.server.outage)
        elif fault == "crash":
            self.server.service = None
        return fault in ("stall", "drop", "crash", "hang_up")

    def result(self, method, params, fault):
        if fault == "security":
            raise JavaError("java.lang.SecurityException", "requires INJECT_EVENTS permission")
        if fault == "stale":
            raise JavaError("androidx.test.uiautomator.StaleObjectException", "")
        if fault in INSTEAD:
            return {"false": False, "null": None, "garbage": "/9j/AAAA"}[fault]
        result = self.server.android.call(method, params)
        if fault == "dead_object":
            raise JavaError("android.os.DeadObjectException", "")
        return result

    def pass_through(self, inner):
        with inner:
            self.wfile.write(b"OKAY")
            other = {inner: self.request, self.request: inner}
            while not self.server.closing.is_set():
                for source in select.select(list(other), [], [], 0.05)[0]:
                    if not (data := source.recv(1 << 16)):
                        return
                    other[source].sendall(data)
