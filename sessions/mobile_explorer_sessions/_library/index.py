"""Keeps a folder's rows and searchable text between starts. It can always be made anew."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import asdict, fields
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from mobile_explorer_core._basics.paths import home
from mobile_explorer_core._record.annotations import Cause
from mobile_explorer_sessions._library import words
from mobile_explorer_sessions._library.entry import LibraryEntry

T = TypeVar("T")

#: Raise it when a row or a problem is worked out differently. A new release does the same.
_REVISION = 9
#: Ends the name of the file that says which folder an index is of.
_FOLDER = ".folder"
#: After a month, its runs may be gone, and what it holds of them should go too.
_UNUSED_SECONDS = 30 * 86_400
_TABLES = """
    PRAGMA secure_delete = ON;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, name BLOB UNIQUE, stamp, entry);
    CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(words, tokenize = 'ascii');
"""


class Index:
    """One thread at a time. With no `file`, or one that cannot be written, it is held in memory."""

    def __init__(self, file: Path | None = None, folder: Path | None = None) -> None:
        self._file, self._folder = file, folder
        self._connection: sqlite3.Connection | None = None
        self.lost = False
        """Set when it had to begin again, empty. Its user then fills it anew."""

    @classmethod
    def of(cls, folder: Path) -> "Index":
        """It lies in the user's data folder, since `folder` may be read-only or a stranger's."""
        name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
        _remove_unused(home() / "indexes")
        return cls(home() / "indexes" / f"{name}.sqlite", folder.resolve())

    def rows(self) -> list[tuple[str, str, bytes]]:
        """Each file's name, the stamp that it had when it was read, and its packed entry."""
        found = self._select("SELECT name, stamp, entry FROM runs")
        return [(os.fsdecode(name), stamp, entry) for name, stamp, entry in found]

    def matching(self, term: str) -> set[str]:
        """The names of the files whose text holds it."""
        if not (query := words.query(term)):
            return set()
        ids = "SELECT rowid FROM texts WHERE texts MATCH ?"
        found = self._select(f"SELECT name FROM runs WHERE id IN ({ids})", query)
        return {os.fsdecode(name) for (name,) in found}

    def update(self, read: Iterable[tuple[str, str, bytes, str]], gone: Iterable[str] = ()) -> None:
        """`read` has rows as `rows` gives them, each followed by its text."""
        new = [(os.fsencode(name), *row, words.indexed(text)) for name, *row, text in read]
        old = [(name,) for name in (*map(os.fsencode, gone), *(row[0] for row in new))]

        def write(connection: sqlite3.Connection) -> None:
            with connection:
                ids = "SELECT id FROM runs WHERE name = ?"
                connection.executemany(f"DELETE FROM texts WHERE rowid = ({ids})", old)
                connection.executemany("DELETE FROM runs WHERE name = ?", old)
                for *row, text in new:
                    added = connection.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?)", row)
                    insert = "INSERT INTO texts (rowid, words) VALUES (?, ?)"
                    connection.execute(insert, (added.lastrowid, text))

        if new or (old and self._exists()):
            self._use(write)

    def erase(self, names: Collection[str]) -> None:
        """Leaves no word of these on the disk, which takes time in step with the whole index."""

        def rewrite(connection: sqlite3.Connection) -> None:
            # FTS5 only notes a deletion, and keeps the words until it builds its index anew.
            with connection:
                connection.execute("INSERT INTO texts (texts) VALUES ('optimize')")

        if names and self._exists():
            self.update((), gone=names)
            self._use(rewrite)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    __del__ = close

    def _exists(self) -> bool:
        return bool(self._connection or (self._file and os.path.lexists(self._file)))

    def _select(self, statement: str, *values: str) -> list[tuple[Any, ...]]:
        if not self._exists():
            return []
        return self._use(lambda connection: connection.execute(statement, values).fetchall())

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return work(self._connect())
        except (sqlite3.Error, OSError) as error:
            if self._file is None:
                raise
            self.close()
            # A full, read-only or busy disk is an OperationalError. Anything else is damage.
            if not isinstance(error, sqlite3.OperationalError):
                with suppress(OSError):
                    self._file.unlink()
            self._file, self.lost = None, True
            return work(self._connect())

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            if self._file and not self._file.exists():
                self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            if self._file:
                self._file.touch(0o600)
                self._file.with_suffix(_FOLDER).write_bytes(os.fsencode(self._folder or ""))
            self._connection = sqlite3.connect(self._file or ":memory:", check_same_thread=False)
            self._connection.executescript(_TABLES)
        return self._connection


def _remove_unused(folder: Path) -> None:
    """An index goes with its folder, so that it does not outlive the runs that it quotes."""
    for file in folder.glob("*.sqlite"):
        with suppress(OSError):
            note = file.with_suffix(_FOLDER)
            gone = note.exists() and not Path(os.fsdecode(note.read_bytes())).exists()
            if gone or time.time() - file.stat().st_mtime > _UNUSED_SECONDS:
                file.unlink()
                note.unlink(missing_ok=True)


def stamp_of(status: os.stat_result) -> str:
    """Differs if the file has changed, or would be read differently."""
    return f"{_edition()} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


@cache
def _edition() -> str:
    return f"{version('mobile-explorer')}/{_REVISION}"


def packed(entry: LibraryEntry, conduct: str) -> bytes:
    """Without its path, which depends on how the folder was named."""
    own = {field.name: getattr(entry, field.name) for field in fields(entry)}
    return json.dumps(own | {"path": None, "conduct": conduct}, default=asdict).encode()


def unpacked(data: bytes, path: Path) -> tuple[LibraryEntry, str]:
    own = json.loads(data)
    own |= {name: tuple(own[name]) for name in ("problems", "tags")}
    own["cause"] = own["cause"] and Cause(**own["cause"])
    own["opinions"] = tuple(Cause(**each) for each in own["opinions"])
    conduct = own.pop("conduct")
    return LibraryEntry(**own | {"path": path}), conduct
