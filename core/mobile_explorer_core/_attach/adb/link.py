"""Sockets on both sides of the adb proxy, and the copying between them."""

import select
import socket
import socketserver
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from mobile_explorer_core._attach.heard.inbox import LOOPBACK
from mobile_explorer_core._devices.adb_server import wire

_CHUNK = 1 << 18
_CONNECT_SECONDS = 5.0
#: uiautomator2's service hangs up on a connection that has been silent for five seconds.
_FRESH_SECONDS = 1.0
_DRAIN_SECONDS = 1.0
#: Each takes two threads and two files. An agent has a handful open.
_MOST_CONNECTIONS = 100


class Refusal(Exception):
    """The request will not be served. The message goes to the client."""


class Peer:
    """One end of a connection."""

    def __init__(self, connection: socket.socket) -> None:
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

    def request(self, request: str) -> Peer:
        """A new connection, on which the server has said OKAY to this."""
        try:
            connection = socket.create_connection((self.host, self.port), _CONNECT_SECONDS)
        except OSError as error:
            raise Refusal(f"the adb server at {self.host}:{self.port} does not answer") from error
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


class Listener(socketserver.ThreadingTCPServer):
    """Serves each connection to a loopback port on a thread of its own, until it is closed."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, serve: Callable[[Peer], None], port: int = 0) -> None:
        super().__init__((LOOPBACK, port), socketserver.BaseRequestHandler)
        self.port: int = self.server_address[1]
        self._serve = serve
        self._clients: set[Peer] = set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def verify_request(self, request: object, client_address: object) -> bool:
        return len(self._clients) < _MOST_CONNECTIONS

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        self._clients.add(client := Peer(request))
        try:
            with suppress(OSError, EOFError, Refusal, wire.ProtocolError):
                self._serve(client)
            wire.hang_up(request)
        finally:
            self._clients.discard(client)
            client.close()

    def close(self) -> None:
        self.shutdown()
        self.server_close()
        for client in list(self._clients):
            with suppress(OSError):
                client.socket.shutdown(socket.SHUT_RDWR)
