"""Which TCP ports are open on a phone, and which of them a process opened."""

import re
from dataclasses import dataclass

from mobile_explorer_core._devices.adb.connection import Connection

# A row of the kernel's table: its own address, its peer's, the state 0A, five more, and the inode.
_LISTENER = re.compile(r"^\s*\d+: \w+:(\w{4}) \S+ 0A(?: +\S+){5} +(\d+)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Ports:
    open: frozenset[int]
    ours: frozenset[int]


def open_ports(connection: Connection, process: int | None) -> Ports | None:
    """None if the phone does not say. `process` is our service's, if that runs."""
    table = "".join(connection.shell("cat", f"/proc/net/{each}") for each in ("tcp", "tcp6"))
    files = connection.shell("ls", "-l", f"/proc/{process}/fd") if process else ""
    held = re.findall(r"socket:\[(\d+)\]", files)
    if "local_address" not in table or (process and not held):
        return None
    ports = {inode: int(port, 16) for port, inode in _LISTENER.findall(table)}
    return Ports(frozenset(ports.values()), frozenset(ports[x] for x in held if x in ports))
