"""An adb server with one simulated phone attached, on a free loopback port."""

import http.client
import json
import re
import select
import socket
import socketserver
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from mobile_explorer_core._devices.adb import service
from mobile_explorer_core._devices.adb_server import wire
from mobile_explorer_core._devices.adb_server.android import Android, JavaError
from mobile_explorer_core._devices.adb_server.storage import answer_sync
from mobile_explorer_core._devices.interface.device import Device

SERIAL = "LOOP0001"
#: Where uiautomator2's service listens on a phone.
SERVICE_PORT = 9008
SERVICE_PROCESS = 4200

#: The longest call holds a text to type.
_MAX_CALL_BYTES = 1_000_000
_POLL_SECONDS = 0.02


@contextmanager
def serve_device(device: Device) -> Iterator[int]:
    """Gives the port. The device is used from the server's threads, by one at a time."""
    with AdbServer(Android(device)).running() as port:
        yield port


class AdbServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(
        self,
        android: Android,
        serial: str = SERIAL,
        version: int = wire.VERSION,
        session: "type[Session] | None" = None,
    ) -> None:
        super().__init__(("127.0.0.1", 0), session or Session)
        self.android = android
        self.serial = serial
        self.version = version
        self.closing = threading.Event()
        self.service: object | None = None
        """Who runs the automation service: a token of the shell that started it."""
        self.service_streams: tuple[str, ...] = (f"tcp:{SERVICE_PORT}", service.STREAM)
        """How it is reached: either way, until a start has said which."""

    @contextmanager
    def running(self) -> Iterator[int]:
        with self:
            threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield self.server_address[1]
            finally:
                self.closing.set()
                self.shutdown()

    def states(self) -> dict[str, str]:
        """By serial, as `adb devices` prints them."""
        return {self.serial: "device"}


class Session(socketserver.StreamRequestHandler):
    """One client's connection."""

    server: AdbServer
    request: socket.socket
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError, EOFError):
            try:
                if self.to_host(self.read_request()):
                    self.to_phone(self.read_request())
            except wire.ProtocolError as error:
                self.wfile.write(wire.fail(str(error)))
        wire.hang_up(self.request)

    def read_request(self) -> str:
        request = wire.read_message(self.rfile)
        if self.server.closing.is_set():
            raise EOFError
        return request

    def to_host(self, text: str) -> bool:
        """Returns true if the socket now leads to the phone."""
        request = wire.parse_host(text) or wire.HostRequest("")
        match request.verb:
            case "version":
                self.wfile.write(wire.okay(f"{self.server.version:04x}"))
            case "devices" | "devices-l":
                self.wfile.write(wire.okay(self._listing(long=request.verb == "devices-l")))
            case "track-devices":
                self.wfile.write(wire.okay(self._listing(long=False)))
                self.wait(lambda: True)
            case "host-features":
                self.wfile.write(wire.okay(",".join(wire.FEATURES)))
            case "list-forward":
                self.wfile.write(wire.okay(""))
            case "kill":
                raise wire.ProtocolError("This adb server ends with the program that started it.")
            case _:
                self.wfile.write(self._about_phone(request))
        return request.switches

    def _listing(self, long: bool) -> str:
        lines = []
        for serial, state in self.server.states().items():
            model = " product:loop model:Loopback_Phone device:loop" if state == "device" else ""
            lines += [
                f"{serial:22} {state}{model} transport_id:1" if long else f"{serial}\t{state}"
            ]
        return "".join(f"{line}\n" for line in lines)

    def _about_phone(self, request: wire.HostRequest) -> bytes:
        serial = request.serial or self.server.serial
        if (state := self.server.states().get(serial)) != "device":
            raise wire.ProtocolError(f"device {state}" if state else f"device '{serial}' not found")
        facts = {
            "features": ",".join(wire.FEATURES),
            "get-state": "device",
            "get-serialno": serial,
            "get-devpath": "unknown",
        }
        if request.verb in facts:
            return wire.okay(facts[request.verb])
        if request.verb.startswith("wait-for-") and request.verb.endswith("-device"):
            return wire.OKAY * 2
        if request.verb == "tport" and self.server.version >= wire.VERSION:
            return wire.OKAY + struct.pack("<Q", 1)
        if request.verb.startswith("transport"):
            return wire.OKAY
        raise wire.ProtocolError("unknown host service")

    def to_phone(self, request: str) -> None:
        shell = wire.parse_shell(request)
        if shell and "com.wetest.uia2.Main" in shell.line:
            self._hold_service(shell, f"tcp:{SERVICE_PORT}")
        elif shell and service.MAIN_CLASS in shell.line:
            name = re.split(r"[^\w-]", shell.line.partition(service.MAIN_CLASS)[2].strip())[0]
            self._hold_service(shell, f"localabstract:{name}")
        elif shell and shell.line:
            self.wfile.write(wire.OKAY)
            self.run_shell(shell)
        elif request == "sync:":
            self.wfile.write(wire.OKAY)
            answer_sync(self.server.android.files, self.rfile, self.wfile)
        elif request in self.server.service_streams and self.server.service:
            self.wfile.write(wire.OKAY)
            self._answer_http()
        elif request.startswith(("tcp:", "localabstract:")):
            raise wire.ProtocolError("closed")
        else:
            raise wire.ProtocolError("A simulated phone only runs commands and copies files.")

    def run_shell(self, shell: wire.ShellRequest) -> None:
        output = self.server.android.shell(shell.line, merged=not shell.v2)
        self.wfile.write(wire.shell_answer(shell.v2, output.data, output.errors, output.status))

    def wait(self, condition: Callable[[], bool]) -> None:
        """Until the condition fails, the client hangs up or the server closes."""
        while condition() and not self.server.closing.is_set():
            heard = select.select([self.request], [], [], _POLL_SECONDS)[0]
            if heard and not self.request.recv(wire.MAX_SYNC_DATA):
                return

    def _hold_service(self, shell: wire.ShellRequest, stream: str) -> None:
        server = self.server
        if complaint := server.android.start_service():
            self.wfile.write(wire.OKAY + wire.shell_answer(shell.v2, complaint.encode(), status=1))
            return
        server.service_streams = (stream,)
        server.service = token = object()
        started = b"[server] INFO: [UiAutomator2Server] Starting Server\n"
        if not stream.startswith("tcp:"):
            started = f"{service.LISTENING}{SERVICE_PROCESS}\n".encode()
        self.wfile.write(wire.OKAY + (wire.packet(wire.STDOUT, started) if shell.v2 else started))
        try:
            self.wait(lambda: server.service is token)
        finally:
            if server.service is token:
                server.service = None

    def _answer_http(self) -> None:
        try:
            first_line = self.rfile.readline(wire.MAX_MESSAGE)
            length = int(http.client.parse_headers(self.rfile).get("Content-Length", 0))
            if first_line.startswith(b"GET /ping"):
                self.respond(b"pong")
                return
            if not 0 <= length <= _MAX_CALL_BYTES:
                raise ValueError(length)
            call = json.loads(wire.read_exactly(self.rfile, length))
            method, params = str(call["method"]), call.get("params") or []
        except (http.client.HTTPException, ValueError, LookupError, TypeError, RecursionError):
            reason = f"Send one JSON-RPC call of at most {_MAX_CALL_BYTES:,} bytes."
            self.respond(reason.encode(), "400 Bad Request")
            return
        self.answer_call(method, params)

    def answer_call(self, method: str, params: object) -> None:
        self.respond(rpc_answer(lambda: self.server.android.call(method, params)))

    def respond(self, body: bytes, status: str = "200 OK") -> None:
        head = f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\n\r\n"
        self.wfile.write(head.encode() + body)


def rpc_answer(call: Callable[[], object]) -> bytes:
    try:
        answer = {"result": call()}
    except JavaError as error:
        answer = {"error": {"code": -32001, "message": error.args[0], "data": error.args[1]}}
    return json.dumps({"jsonrpc": "2.0", "id": 1, **answer}).encode()
