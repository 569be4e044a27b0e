"""A loopback port that leads to a port on the phone."""

import selectors
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.adb.discovery import adb_server, find_phone


@contextmanager
def forward_port(serial: str | None, port: int) -> Iterator[int]:
    """Give a port on 127.0.0.1 that reaches `port` on the phone, until the block ends.

    Unlike `adb forward`, it works again after the phone drops and returns, and a killed program
    leaves nothing open. Raises UsageError if there is no such phone, or nothing listens there.
    """
    if not 0 < port < 65536:
        raise UsageError(f"{port} is not a port: give a number from 1 to 65535.")
    phone = find_phone(serial)
    device = adb_server().device(phone.serial)
    from mobile_explorer_core._devices.adb.server import LINK_ERRORS

    try:
        device.create_connection("tcp", port).close()
    except LINK_ERRORS as error:
        raise UsageError(
            f"Nothing listens on port {port} of {phone.name}. Start the server on the phone first."
        ) from error
    closing = threading.Event()

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with suppress(*LINK_ERRORS), device.create_connection("tcp", port) as remote:
                _relay(self.request, remote, closing)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as listener:
        listener.daemon_threads = True
        threading.Thread(
            target=listener.serve_forever, args=(0.1,), name="adb tunnel", daemon=True
        ).start()
        try:
            yield listener.server_address[1]
        finally:
            closing.set()
            listener.shutdown()


def _relay(local: socket.socket, remote: socket.socket, closing: threading.Event) -> None:
    """Copy both ways until either side hangs up. Silence is fine: a model may think for long."""
    local.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    remote.settimeout(None)
    with selectors.DefaultSelector() as selector:
        selector.register(local, selectors.EVENT_READ, (local, remote))
        selector.register(remote, selectors.EVENT_READ, (remote, local))
        while not closing.is_set():
            for key, _ in selector.select(0.2):
                source, target = key.data
                if not (data := source.recv(1 << 16)):
                    return
                target.sendall(data)
