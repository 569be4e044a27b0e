"""A simulated phone's files, which are kept in memory, and adb's `sync:` service for them."""

import errno
import posixpath
import re
import stat
import struct
from collections import UserDict
from io import BufferedIOBase

from mobile_explorer_core._devices.adb_server import wire

#: Room for an agent's tools and some hundreds of screenshots that it never deletes.
MAX_BYTES = 256_000_000
MAX_FILES = 10_000

_FOLDERS = ("/", "/sdcard", "/sdcard/Download", "/data/local/tmp")
_SHARED_STORAGE = re.compile(r"^/(storage/(emulated/0|self/primary)|mnt/sdcard)(?=/|$)")


class StorageFullError(Exception):
    def __init__(self) -> None:
        super().__init__(
            f"No space left on device: a simulated phone holds {MAX_BYTES // 10**6} MB "
            f"in {MAX_FILES:,} files"
        )


class Storage(UserDict[str, bytes]):
    def __contains__(self, path: object) -> bool:
        return tidy_path(str(path)) in self.data

    def read(self, path: str) -> bytes:
        if path == "/dev/null":
            return b""
        if (content := self.data.get(tidy_path(path))) is None:
            raise FileNotFoundError(path)
        return content

    def write(self, path: str, content: bytes) -> None:
        others = [len(each) for name, each in self.data.copy().items() if name != tidy_path(path)]
        if sum(others) + len(content) > MAX_BYTES or len(others) >= MAX_FILES:
            raise StorageFullError
        self.data[tidy_path(path)] = content

    def remove(self, path: str) -> None:
        self.data.pop(tidy_path(path), None)

    def place_for(self, source: str, target: str) -> str:
        """Where a file goes that is moved or copied to `target`, which may be a folder."""
        return f"{target}/{posixpath.basename(source)}" if tidy_path(target) in _FOLDERS else target

    def names_in(self, folder: str) -> list[str]:
        split = map(posixpath.split, self.data.copy())
        names = sorted(name for parent, name in split if parent == tidy_path(folder))
        if not names and tidy_path(folder) not in _FOLDERS:
            raise FileNotFoundError(folder)
        return names

    def mode_and_size(self, path: str) -> tuple[int, int]:
        if path in self:
            return stat.S_IFREG | 0o644, len(self.read(path))
        return (stat.S_IFDIR | 0o755 if tidy_path(path) in _FOLDERS else 0), 0


def answer_sync(files: Storage, requests: BufferedIOBase, answers: BufferedIOBase) -> None:
    """Until the client quits, or a request fails."""
    try:
        while (frame := wire.read_sync_frame(requests))[0] != b"QUIT":
            answers.write(_answer(files, frame[0], frame[1].decode(errors="replace"), requests))
    except FileNotFoundError:
        answers.write(wire.sync_frame(b"FAIL", b"open failed: No such file or directory"))
    except (wire.ProtocolError, StorageFullError) as error:
        answers.write(wire.sync_frame(b"FAIL", str(error).encode()))


def _answer(files: Storage, tag: bytes, path: str, requests: BufferedIOBase) -> bytes:
    mode, size = files.mode_and_size(path)
    match tag:
        case b"STAT":
            return struct.pack("<4sIII", tag, mode, size, bool(mode))
        case b"STA2" | b"LST2":
            error = 0 if mode else errno.ENOENT
            return struct.pack("<4sIQQIIIIQqqq", tag, error, 0, 0, mode, 1, 0, 0, size, 1, 1, 1)
        case b"LIST":
            entries = [
                struct.pack("<4sIIII", b"DENT", *files.mode_and_size(f"{path}/{name}"), 1, len(raw))
                + raw
                for name in (files.names_in(path) if stat.S_ISDIR(mode) else ())
                for raw in [name.encode(errors="replace")]
            ]
            return b"".join(entries) + struct.pack("<4s16x", b"DONE")
        case b"RECV":
            frames = [wire.sync_frame(b"DATA", chunk) for chunk in wire.chunks(files.read(path))]
            return b"".join(frames) + wire.sync_frame(b"DONE")
        case b"SEND":
            files.write(path.rpartition(",")[0], _receive(requests))
            return wire.sync_frame(wire.OKAY)
    raise wire.ProtocolError(f"There is no sync request {tag!r}.")


def _receive(requests: BufferedIOBase) -> bytes:
    content = bytearray()
    while (frame := wire.read_sync_frame(requests))[0] == b"DATA":
        content += frame[1]
        if len(content) > MAX_BYTES:
            raise StorageFullError
    if frame[0] != b"DONE":
        raise wire.ProtocolError("A file that is sent ends with DONE.")
    return bytes(content)


def tidy_path(path: str) -> str:
    return _SHARED_STORAGE.sub("/sdcard", posixpath.normpath("/" + path.lstrip("/")))
