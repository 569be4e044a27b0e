"""Sockets on both sides of the adb proxy, and the copying between them."""

import logging
import select
import socket
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass

from mobile_explorer_core._attach.heard.inbox import LOOPBACK
from mobile_explorer_core._devices.adb.server_address import ServerAddress
from mobile_explorer_core._devices.adb_server import wire

_log = logging.getLogger(__name__)

_CHUNK = 1 << 18
_CONNECT_SECONDS = 5.0
#: uiautomator2's service hangs up on a connection that has been silent for five seconds.
_FRESH_SECONDS = 1.0
_DRAIN_SECONDS = 1.0
_FILE_MODE = 0o100644
#: Each takes two threads and two files, and an agent has a handful open. Any more must wait.
_MOST_CONNECTIONS = 100


class Refusal(Exception):
    """The request will not be served. The message goes to the client."""


class Peer:
    """One end of a connection."""

    def __init__(self, connection: socket.socket) -> None:
        if connection.family in (socket.AF_INET, socket.AF_INET6):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = connection
        self.stream = connection.makefile("rb")
        self.send = connection.sendall

    def receive(self) -> bytes:
        """Whatever comes next; nothing once the other side has hung up."""
        try:
            return self.stream.read1(_CHUNK)
        except (OSError, ValueError):
            return b""

    def has_hung_up(self) -> bool:
        try:
            readable = select.select([self.socket], [], [], 0)[0]
            return bool(readable) and not self.socket.recv(1, socket.MSG_PEEK)
        except (OSError, ValueError):
            return True

    def close(self) -> None:
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self.stream.close()
        self.socket.close()


@dataclass(frozen=True, slots=True)
class Upstream:
    """The adb server that the proxy stands before, and the one phone of it that the agent gets."""

    host: str
    port: int
    serial: str
    path: str = ""
    """A Unix socket, in place of the host and the port."""

    def request(self, request: str) -> Peer:
        """A new connection, on which the server has said OKAY to this."""
        address = ServerAddress(self.host, self.port, self.path)
        try:
            connection = address.connect(_CONNECT_SECONDS)
        except OSError as error:
            raise Refusal(f"the adb server at {address} does not answer") from error
        connection.settimeout(None)
        return ask(Peer(connection), request)

    def query(self, request: str) -> str:
        server = self.request(request)
        try:
            return wire.read_message(server.stream)
        finally:
            server.close()

    def phone(self) -> Peer:
        return self.request(f"host:transport:{self.serial}")

    def shell(self, line: str) -> bytes:
        with closing(ask(self.phone(), f"shell:{line}")) as phone:
            return b"".join(iter(phone.receive, b""))

    def push(self, path: str, content: bytes) -> None:
        frames = [wire.sync_frame(b"SEND", f"{path},{_FILE_MODE}".encode(errors="surrogateescape"))]
        frames += [wire.sync_frame(b"DATA", chunk) for chunk in wire.chunks(content)]
        with closing(ask(self.phone(), "sync:")) as phone:
            phone.send(b"".join([*frames, wire.sync_frame(b"DONE")]))
            wire.read_sync_frame(phone.stream)
            phone.send(wire.sync_frame(b"QUIT"))

    def has_file(self, path: str) -> bool:
        """True if that cannot be told."""
        with (
            suppress(Refusal, OSError, EOFError),
            closing(ask(self.phone(), "sync:")) as phone,
        ):
            asked = wire.sync_frame(b"STAT", path.encode(errors="surrogateescape"))
            phone.send(asked + wire.sync_frame(b"QUIT"))
            return any(wire.read_exactly(phone.stream, 16)[4:8])
        return True


def ask(server: Peer, request: str) -> Peer:
    try:
        server.send(wire.message(request))
        if wire.read_exactly(server.stream, 4) != wire.OKAY:
            raise Refusal(wire.read_message(server.stream))
    except BaseException:
        server.close()
        raise
    return server


class Line:
    """A connection to the phone that is made anew if a hold has left it idle."""

    def __init__(self, server: Peer, connect: Callable[[], Peer]) -> None:
        self._server: Peer | None = server
        self._connect = connect
        self._made = time.monotonic()

    def take(self) -> Peer:
        """A connection on which nothing has been sent yet, for the caller to close."""
        if time.monotonic() - self._made > _FRESH_SECONDS:
            self.close()
        server, self._server = self._server, None
        return server or self._connect()

    def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None


def relay(
    client: Peer,
    server: Peer,
    on_request: Callable[[bytes], bytes] = lambda data: data,
    on_answer: Callable[[bytes], None] = lambda data: None,
    on_end: Callable[[], None] = lambda: None,
) -> None:
    """Copy both ways until the server has finished. Each hook runs before its bytes go on."""

    def send_on() -> None:
        # It reads to the end, as closing with bytes unread would cut the answer short.
        with suppress(Refusal):
            while data := client.receive():
                with suppress(OSError):
                    server.send(on_request(data))
        with suppress(OSError):
            server.socket.shutdown(socket.SHUT_WR)

    sender = threading.Thread(target=send_on, name="adb proxy", daemon=True)
    sender.start()
    try:
        while data := server.receive():
            on_answer(data)
            client.send(data)
        on_end()
        client.socket.shutdown(socket.SHUT_WR)
        sender.join(_DRAIN_SECONDS)
    finally:
        client.close()
        server.close()


class Listener:
    """Serves each connection to a loopback port on a thread of its own, until it is closed.

    The threads wait in `accept` and are used again, as `adb` connects three times for a command.
    """

    def __init__(self, serve: Callable[[Peer], None], port: int = 0) -> None:
        self._socket = socket.create_server((LOOPBACK, port))
        self.port: int = self._socket.getsockname()[1]
        self._serve = serve
        self._clients: set[Peer] = set()
        self._threads = 0
        self._lock = threading.Lock()
        self._keep_one_waiting()

    def close(self) -> None:
        for each in (self._socket, *(client.socket for client in list(self._clients))):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        self._socket.close()

    def _keep_one_waiting(self) -> None:
        with self._lock:
            if len(self._clients) == self._threads < _MOST_CONNECTIONS:
                self._threads += 1
                threading.Thread(target=self._work, name="adb proxy", daemon=True).start()

    def _work(self) -> None:
        while self._socket.fileno() >= 0:
            with suppress(OSError):
                self._attend(Peer(self._socket.accept()[0]))

    def _attend(self, client: Peer) -> None:
        self._clients.add(client)
        try:
            self._keep_one_waiting()
            with suppress(OSError, EOFError, Refusal, wire.ProtocolError):
                self._serve(client)
            wire.hang_up(client.socket)
        except Exception:
            _log.exception("The adb proxy failed to serve a connection.")
        finally:
            self._clients.discard(client)
            client.close()
