"""The virtual phone, served over the adb wire protocol on a free loopback port.

    with serve_phone() as server:
        device = open_device("adb", WallClock())
        server.fail("click", "http_500")      # the next tap lands, and its reply is an error
        server.android.inputs                 # every Action that arrived
        server.android.phone.truth

Faults of the link are here; those of the phone are attributes of `server.android`.
"""

import json
import os
import select
import socket
import socketserver
import struct
import sys
import threading
from collections import defaultdict, deque
from contextlib import contextmanager, suppress
from http.client import parse_headers
from unittest import mock

from tests.support.android import Android, JavaError

SERVICE_PORT = 9008

#: These strike once the call has taken effect, which is when sending it again would do harm.
AFTER = {"http_500", "dead_object", "hang_up", "stall", "drop", "crash"}
#: These take the call's place.
INSTEAD = {"false", "null", "garbage", "security"}


@contextmanager
def serve_phone(phone=None, clock=None, **options):
    """Serve `phone`, by default a fresh virtual one on `clock`, and point the environment at it."""
    with AdbServer(Android(phone, clock), **options) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            with mock.patch.dict(os.environ, server.environment):
                yield server
        finally:
            server.closing.set()
            server.shutdown()


class AdbServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, android, serial="LOOP0001", version=41):
        super().__init__(("127.0.0.1", 0), _Session)
        self.android = android
        self.serial = serial
        self.version = version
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
        self.closing = threading.Event()
        self.service = None
        """Who runs the automation service: a token of the shell that started it."""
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


class _Session(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            if self.to_host(self.read_request()):
                self.to_phone(self.read_request())

    def read_request(self):
        if not (length := self.rfile.read(4)):
            raise ConnectionResetError
        request = self.rfile.read(int(length, 16)).decode()
        self.server.requests.append(request)
        return request

    def reply(self, text, status=b"OKAY"):
        self.wfile.write(b"%s%04x%s" % (status, len(text.encode()), text.encode()))

    def to_host(self, request):
        """Returns true if the socket now leads to the phone."""
        server = self.server
        verb, _, argument = request.removeprefix("host:").partition(":")
        if verb == "version":
            self.reply(f"{server.version:04x}")
        elif verb in ("devices", "devices-l"):
            self.reply("".join(self.listing(*each) for each in server.states().items()))
        elif verb == "disconnect":
            if argument == server.serial and server.state == "offline":
                server.state = None
            self.reply(f"disconnected {argument}")
        elif verb == "connect":
            if argument == server.serial and server.state:
                self.reply(f"already connected to {argument}")
            elif argument in server.states(dialled=argument == server.serial):
                self.reply(f"connected to {argument}")
            else:
                self.reply(f"failed to connect to '{argument}': Connection refused")
        elif verb == "transport" or (verb == "tport" and server.version >= 41):
            serial = argument.removeprefix("serial:")
            state = server.states().get(serial)
            if state == "device":
                self.wfile.write(b"OKAY" + (struct.pack("<Q", 1) if verb == "tport" else b""))
                return True
            self.reply(f"device {state}" if state else f"device '{serial}' not found", b"FAIL")
        else:
            self.reply("unknown host service", b"FAIL")
        return False

    def listing(self, serial, state):
        model = " product:loop model:Loopback_Phone device:loop" if state == "device" else ""
        return f"{serial:22} {state}{model} transport_id:1\n"

    def to_phone(self, request):
        server = self.server
        kind, _, argument = request.partition(":")
        if server.silent:
            self.wait(lambda: True)
        elif kind == "shell" and "app_process" in argument:
            self.hold_service()
        elif kind == "shell":
            self.run_shell(argument)
        elif kind == "sync":
            self.receive_file()
        elif request == f"tcp:{SERVICE_PORT}" and server.service:
            self.answer_http()
        elif kind == "tcp" and int(argument) in server.ports:
            self.pass_through(server.ports[int(argument)])
        else:
            self.reply("closed", b"FAIL")

    def wait(self, condition):
        """Until the condition fails, the client hangs up or the server closes."""
        while condition() and not self.server.closing.is_set():
            if select.select([self.request], [], [], 0.02)[0]:
                return

    def hold_service(self):
        server = self.server
        if complaint := server.android.start_service():
            self.wfile.write(b"OKAY" + complaint.encode())
            return
        server.service = token = object()
        self.wfile.write(b"OKAY[server] INFO: [UiAutomator2Server] Starting Server\n")
        try:
            self.wait(lambda: server.service is token)
        finally:
            if server.service is token:
                server.service = None

    def run_shell(self, line):
        command, marked, _ = line.partition("; echo X4EXIT:")
        fault = self.server.next_fault(command.split()[0])
        self.wfile.write(b"OKAY")
        output = b"\x89PNG\r\n\x1a\n?" if fault in INSTEAD else self.server.android.shell(command)
        if not self.cut_off(fault):
            self.wfile.write(output + (b"X4EXIT:0\n" if marked else b""))

    def cut_off(self, fault):
        if fault == "stall":
            self.wait(lambda: True)
        elif fault == "drop":
            self.server.drop(self.server.outage)
        elif fault == "crash":
            self.server.service = None
        return fault in ("stall", "drop", "crash", "hang_up")

    def receive_file(self):
        files = self.server.android.files
        self.wfile.write(b"OKAY")
        tag, length = struct.unpack("<4sI", self.rfile.read(8))
        path = self.rfile.read(length).decode()
        if tag == b"STAT":
            stat = (0o100644, len(files[path]), 1) if path in files else (0, 0, 0)
            self.wfile.write(struct.pack("<4sIII", b"STAT", *stat))
            return
        content = bytearray()
        while (frame := struct.unpack("<4sI", self.rfile.read(8)))[0] == b"DATA":
            content += self.rfile.read(frame[1])
        files[path.rpartition(",")[0]] = bytes(content)
        self.wfile.write(b"OKAY\0\0\0\0")

    def answer_http(self):
        self.wfile.write(b"OKAY")
        first_line = self.rfile.readline()
        length = int(parse_headers(self.rfile).get("Content-Length", 0))
        if first_line.startswith(b"GET /ping"):
            self.respond(b"pong")
            return
        call = json.loads(self.rfile.read(length))
        fault = self.server.next_fault(call["method"])
        try:
            answer = {"result": self.result(call, fault)}
        except JavaError as error:
            answer = {"error": {"code": -32001, "message": error.args[0], "data": error.args[1]}}
        if fault == "http_500":
            self.respond(b"Internal Server Error!!!", b"500 Internal Server Error")
        elif not self.cut_off(fault):
            self.respond(json.dumps({"jsonrpc": "2.0", "id": 1, **answer}).encode())

    def result(self, call, fault):
        if fault == "security":
            raise JavaError("java.lang.SecurityException", "requires INJECT_EVENTS permission")
        if fault in INSTEAD:
            return {"false": False, "null": None, "garbage": "/9j/AAAA"}[fault]
        result = self.server.android.call(call["method"], call["params"] or [])
        if fault == "dead_object":
            raise JavaError("android.os.DeadObjectException", "")
        return result

    def respond(self, body, status=b"200 OK"):
        self.wfile.write(b"HTTP/1.1 %s\r\nContent-Length: %d\r\n\r\n%s" % (status, len(body), body))

    def pass_through(self, port):
        with socket.create_connection(("127.0.0.1", port)) as inner:
            self.wfile.write(b"OKAY")
            other = {inner: self.request, self.request: inner}
            while not self.server.closing.is_set():
                for source in select.select(list(other), [], [], 0.05)[0]:
                    if not (data := source.recv(1 << 16)):
                        return
                    other[source].sendall(data)
