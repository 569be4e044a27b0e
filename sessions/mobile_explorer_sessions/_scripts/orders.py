"""How a window steers a script: it adds lines to a file that lies beside the script's session.

So only the session's owner can steer, no port is opened, and an order outlives its sender.
"""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._control.run_control import Breakpoints, Decide, Resume, RunControl
from mobile_explorer_sessions._store import side_files
from mobile_explorer_sessions._store.opening import real_path

#: Tens of thousands of orders. Nothing past it is read.
_MOST_BYTES = 8_000_000


@dataclass(frozen=True, slots=True)
class Order:
    kind: Literal["join", "leave", "pause", "resume", "stop", "breakpoints", "allow", "decline"]
    window: str = ""
    """The process that joins."""
    resume: Resume | None = None
    breakpoints: Breakpoints | None = None


_ORDER = TypeAdapter(Order)


class OrderFile:
    def __init__(self, session: Path) -> None:
        self.path = side_files.beside(real_path(session), side_files.ORDERS)
        self._read = 0

    def add(self, order: Order) -> None:
        """Raises OSError. The file is never made here, lest it outlast its run."""
        with os.fdopen(os.open(self.path, os.O_WRONLY | os.O_APPEND), "ab") as file:
            file.write(_ORDER.dump_json(order, exclude_defaults=True) + b"\n")

    def news(self) -> list[Order]:
        """The whole lines since the last call, less any that cannot be read. Raises OSError."""
        with self.path.open("rb") as file:
            file.seek(self._read)
            *lines, _ = file.read(_MOST_BYTES - self._read).split(b"\n")
        orders = []
        for line in lines:
            self._read += len(line) + 1
            with suppress(ValidationError):
                orders.append(_ORDER.validate_json(line))
        return orders


class RemoteControl(RunControl):
    """The window's end. Call `send` after each use, and `leave` to let the script go on."""

    def __init__(self, session: Path) -> None:
        """Raises UsageError, with the reason, if that session's run cannot be steered."""
        super().__init__()
        self._file = OrderFile(session)
        self._sent = self.breakpoints
        if not self._file.path.is_file():
            raise UsageError("Another process runs this, and takes no orders from the window.")
        try:
            visits = [each for each in self._file.news() if each.kind in ("join", "leave")]
            if visits and side_files.is_running(visits[-1].window):
                raise UsageError("Another window is steering this script.")
        except OSError as error:
            raise _unreachable(error) from error
        self._add(Order("join", side_files.this_process()))

    def send(self) -> None:
        """Raises UsageError if the orders cannot be passed on."""
        if self.breakpoints != self._sent:
            self._sent = self.breakpoints
            self._add(Order("breakpoints", breakpoints=self.breakpoints))
        while not self.commands.empty():
            if isinstance(command := self.commands.get(), Resume):
                self._add(Order("resume", resume=command))
            elif isinstance(command, Decide):
                self._add(Order("allow" if command.yes else "decline"))
        if self.pause_wanted.is_set():
            self.pause_wanted.clear()
            self._add(Order("pause"))
        if self.stop_wanted.is_set():
            self._add(Order("stop"))

    def leave(self) -> None:
        with suppress(UsageError):
            self._add(Order("leave"))

    def _add(self, order: Order) -> None:
        try:
            self._file.add(order)
        except FileNotFoundError:
            pass  # The script has just ended.
        except OSError as error:
            raise _unreachable(error) from error


def _unreachable(error: OSError) -> UsageError:
    return UsageError(f"Cannot steer this script through {error.filename}: {error.strerror}.")
