"""Where the adb server is, by the variables that `adb` itself reads."""

import os
import re
import socket
from dataclasses import dataclass

from mobile_explorer_core._basics.errors import UsageError

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = "5037"
_TCP = re.compile(r"tcp:(?:(\[[^\]]+\]|[^:]*):)?([^:]*)")
_LOCAL = re.compile(r"local(filesystem|abstract|):(.+)")


@dataclass(frozen=True, slots=True)
class ServerAddress:
    host: str = _LOOPBACK
    port: int = 0
    path: str = ""
    """A Unix socket, in place of the host and the port. An abstract one begins with a null."""

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return self.path.replace("\0", "@") or f"{host}:{self.port}"

    @property
    def is_here(self) -> bool:
        """Whether a server could be started for it."""
        return self.host in (_LOOPBACK, "::1")

    def connect(self, timeout: float) -> socket.socket:
        if not self.path:
            connection = socket.create_connection((self.host, self.port), timeout)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            return connection
        connection = socket.socket(socket.AF_UNIX)
        try:
            connection.settimeout(timeout)
            connection.connect(self.path)
        except OSError:
            connection.close()
            raise
        return connection


def server_address() -> ServerAddress:
    """ADB_SERVER_SOCKET, or else a host and ANDROID_ADB_SERVER_PORT. An empty one is not set."""
    named = _variable("ADB_SERVER_SOCKET")
    if not named:
        # The second is adbutils' own name for it.
        host = _variable("ANDROID_ADB_SERVER_ADDRESS") or _variable("ANDROID_ADB_SERVER_HOST")
        port = _variable("ANDROID_ADB_SERVER_PORT") or _USUAL_PORT
        if not _is_port(port):
            raise UsageError(f"ANDROID_ADB_SERVER_PORT is {port!r}. Set it to a port, or unset it.")
        return _by_tcp(host, port)
    if (tcp := _TCP.fullmatch(named)) and _is_port(tcp[2]):
        return _by_tcp(tcp[1] or "", tcp[2])
    if (local := _LOCAL.fullmatch(named)) and hasattr(socket, "AF_UNIX"):
        return ServerAddress(path="\0" * (local[1] == "abstract") + local[2])
    raise UsageError(
        f"ADB_SERVER_SOCKET is {named!r}. Set it to tcp:HOST:PORT, tcp:PORT or "
        "localfilesystem:PATH, or unset it."
    )


def _by_tcp(host: str, port: str) -> ServerAddress:
    here = host.lower() in ("", "localhost")
    return ServerAddress(_LOOPBACK if here else host.strip("[]"), int(port))


def _is_port(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,5}", text)) and 0 < int(text) < 65536


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
