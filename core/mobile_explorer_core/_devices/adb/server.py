"""Connections to the adb server, with timeouts that hold."""

import socket
import struct
import subprocess
from typing import Any

import adbutils

from mobile_explorer_core._devices.adb.server_address import ServerAddress

#: What a broken connection raises. adbutils asserts on, or unpacks, a reply that was cut short.
LINK_ERRORS = (adbutils.AdbError, OSError, EOFError, ValueError, AssertionError, struct.error)

_CONNECT_SECONDS = 3
_START_SECONDS = 20


class AdbServer(adbutils.AdbClient):  # type: ignore[misc]
    def __init__(self, address: ServerAddress, timeout: float) -> None:
        super().__init__(address.host, address.port)
        self.address = address
        self.timeout = timeout
        """The longest silence on any of its sockets."""
        self._version: int | None = None

    def make_connection(self, timeout: float | None = None) -> adbutils.AdbConnection:
        # Every socket is made here. The libraries would ask for ten minutes, or for no limit.
        connection = _Connection(self.address)
        connection.conn.settimeout(min(timeout or self.timeout, self.timeout))
        return connection

    def listing(self) -> str:
        """What `adb devices -l` prints. adbutils' own list cuts a serial at its first space."""
        with self.make_connection() as connection:
            connection.send_command("host:devices-l")
            connection.check_okay()
            return str(connection.read_string_block())

    def server_version(self) -> int:
        # adbutils asks before every operation, which costs a socket and a 10 ms sleep.
        if self._version is None:
            self._version = super().server_version()
        return self._version


class _Connection(adbutils.AdbConnection):  # type: ignore[misc]
    def __init__(self, address: ServerAddress) -> None:
        self._address = address
        super().__init__(address.host, address.port)

    def _safe_connect(self) -> socket.socket:
        """Start the server if need be, as adbutils does, but keep its chatter off our output."""
        try:
            connected = self._address.connect(_CONNECT_SECONDS)
        except OSError:
            if not self._address.is_here:
                raise
            _start_server()
            connected = self._address.connect(_CONNECT_SECONDS)
        return _Socket(fileno=connected.detach())


class _Socket(socket.socket):
    def send(self, data: Any, flags: int = 0, /) -> int:
        # With a timeout set, `send` may take only a part, and adbutils never checks.
        self.sendall(data, flags)
        return len(data)


def _start_server() -> None:
    try:
        subprocess.run(
            [adbutils.adb_path(), "start-server"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_START_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired as error:
        raise adbutils.AdbTimeout("adb start-server did not finish") from error
