"""One owner for a phone. Two would probe on each other's screens.

The locks are the operating system's own, so they go with the process, however it ends.
"""

import hashlib
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._devices.interface.device import Device

# Not the data folder, nor TMPDIR: programs that differ in those still share the phone.
_FOLDER = Path(tempfile.gettempdir() if os.name == "nt" else "/tmp") / "mobile-explorer-phones"

_users: dict[int, object] = {}


@contextmanager
def own(name: str, keys: Iterable[str]) -> Iterator[None]:
    """Hold the phone that each of `keys` identifies. Raises UsageError if another does."""
    with ExitStack() as held:
        for key in keys:
            if not _reserved_by_parent(key):
                held.enter_context(_lock(name, _path(key, "reserved"), "own"))
            # A worker holds only this one, and may outlive the parent that reserved the phone.
            held.enter_context(_lock(name, _path(key, "used"), "own"))
        yield


@contextmanager
def using(device: Device) -> Iterator[None]:
    """For an object that the caller has opened, and could hand to two runs at once."""
    token = object()
    if _users.setdefault(id(device), token) is not token:
        raise UsageError(
            f"{device.info.name} is in use by another run or the window of this program. "
            "Wait for it to end, or give each a phone of its own."
        )
    try:
        yield
    finally:
        del _users[id(device)]


@contextmanager
def reserve(name: str, keys: Iterable[str]) -> Iterator[None]:
    """Keep the phone for this process's workers, also while none of them has it open."""
    with ExitStack() as held:
        for key in keys:
            held.enter_context(_lock(name, _path(key, "reserved"), "workers"))
        yield


@contextmanager
def _lock(name: str, path: Path, purpose: str) -> Iterator[None]:
    # Every account on the computer takes the same locks, and any thread may close a phone.
    lock = FileLock(path, mode=0o666, thread_local=False, blocking=False)
    try:
        with suppress(FileExistsError):
            _FOLDER.mkdir()
            _FOLDER.chmod(0o777)
        lock.acquire()
    except Timeout:
        owner = _read_note(path).partition("\n")[2] or "another program"
        raise UsageError(
            f"{name} is in use by {owner}. Wait for it to end, stop it, or choose another phone."
        ) from None
    except OSError as error:
        raise UsageError(
            f"Cannot check that {name} is free: {error.strerror}. Make {_FOLDER} writable."
        ) from error
    try:
        _write_note(path, f"{purpose} {os.getpid()}\n{_this_program()}")
        yield
    finally:
        with suppress(OSError):
            _note(path).unlink()
        lock.release()


def _reserved_by_parent(key: str) -> bool:
    parent = multiprocessing.parent_process()
    note = _read_note(_path(key, "reserved"))
    return parent is not None and note.startswith(f"workers {parent.pid}\n")


def _this_program() -> str:
    """Without its arguments, which may hold a key or a private goal."""
    program, *arguments = sys.argv or [""]
    name = Path(program).name
    if name in ("", "-c", "__main__.py"):
        name = "Python"
    command = [word for word in arguments[:1] if word in ("run", "attach", "eval", "doctor")]
    since = time.strftime("%H:%M")
    return f"{' '.join([name, *command])} (process {os.getpid()}, since {since})"


def _path(key: str, kind: str) -> Path:
    return _FOLDER / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}-{kind}.lock"


def _note(lock: Path) -> Path:
    """Says who holds the lock. Windows lets no one else read the lock file itself."""
    return lock.with_suffix(".owner")


def _write_note(lock: Path, text: str) -> None:
    with suppress(OSError):
        # Made anew, so that a link left in this shared folder is never followed.
        _note(lock).unlink(missing_ok=True)
        with _note(lock).open("x", encoding="utf-8", errors="replace") as note:
            note.write(text)


def _read_note(lock: Path) -> str:
    try:
        return _note(lock).read_text(encoding="utf-8", errors="replace")[:300]
    except OSError:
        return ""
