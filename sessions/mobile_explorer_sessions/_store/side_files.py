"""The files that lie beside a session while it is written, or after its writer was killed."""

import os
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

import psutil
from sqlalchemy import Connection

from mobile_explorer_sessions._store.database import FAILURES, code, connect, pragma

#: These hold data that the main file lacks.
LOGS = ("-wal", "-journal")
#: Names the process that is recording.
WRITER = "-writer"
#: What windows have told a script that records itself.
ORDERS = "-orders"
ALL = (*LOGS, "-shm", WRITER, ORDERS)
#: Bytes 18 and 19 of a file that has a write-ahead log, with which no reader holds up the engine.
LOGGED = b"\2\2"

_BRIEF_WAIT_MS = 30


def beside(path: Path, ending: str) -> Path:
    return path.with_name(path.name + ending)


def present(path: Path, endings: tuple[str, ...] = ALL) -> list[Path]:
    return [Path(name) for ending in endings if os.path.lexists(name := f"{path}{ending}")]


def claim(path: Path) -> None:
    """Mark a session as being written by this process."""
    marker = beside(path, WRITER)
    marker.touch(0o600, exist_ok=False)
    try:
        marker.write_text(this_process())
    except OSError:
        release(path)
        raise


def release(path: Path) -> None:
    # On Windows it stays while a window has it open, and the next reader removes it.
    with suppress(PermissionError):
        beside(path, ORDERS).unlink(missing_ok=True)
    beside(path, WRITER).unlink(missing_ok=True)


def writer_alive(path: Path) -> bool:
    marker = beside(path, WRITER)
    try:
        if not marker.is_file():
            return False
        with marker.open() as file:
            return is_running(file.read(100))
    except (OSError, ValueError):
        return False


def this_process() -> str:
    process = psutil.Process()
    return f"{process.pid} {process.create_time()}"


def is_running(named: str) -> bool:
    """Whether the process lives that was so named by `this_process`."""
    try:
        pid, born = named.split()
        process = psutil.Process(int(pid))
        # Process ids are reused. A start time shifts a little when the clock is set.
        same = abs(process.create_time() - float(born)) < 5
        return same and process.status() != psutil.STATUS_ZOMBIE
    except (OSError, ValueError, OverflowError, psutil.Error):
        return False


def fold_in(connection: Connection, patience: float) -> bool:
    """Move the log into the main file and remove it. False if that cannot be done now."""
    deadline = time.monotonic() + patience
    while True:
        try:
            return pragma(connection, "journal_mode = DELETE") == "delete"
        except FAILURES as error:
            # Readers come and go within milliseconds, and SQLite does not wait for them here.
            if code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                return False
            time.sleep(0.003)


def empty_log(connection: Connection) -> None:
    """Move what the log holds into the main file. A slow reader or a full disk leaves it there."""
    patience = pragma(connection, "busy_timeout")
    pragma(connection, f"busy_timeout = {_BRIEF_WAIT_MS}")
    with suppress(*FAILURES):
        pragma(connection, "wal_checkpoint(TRUNCATE)")
    pragma(connection, f"busy_timeout = {patience}")


def lacks_log(path: Path) -> bool:
    """Whether it was last written through a log, of which there is no sign beside it."""
    if present(path, (*LOGS, WRITER)):
        return False
    # With no writer, no lock of this process is lost by closing the file.
    with path.open("rb") as file:
        return file.read(20)[18:] == LOGGED


def recover(path: Path) -> None:
    """Make one file again of a session whose writer died, if the folder and the disk allow."""
    try:
        with connect(path, "mode=rw") as connection:
            if not fold_in(connection, patience=0):
                return
        release(path)
    except FAILURES:
        return
