"""Keeps a folder's rows and searchable text between starts. It can always be made anew."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import fields
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from mobile_explorer_core._basics.paths import home
from mobile_explorer_sessions._library import words
from mobile_explorer_sessions._library.entry import LibraryEntry

T = TypeVar("T")

#: Raise it when a row or a problem is worked out differently. A new release does the same.
_REVISION = 5
#: After a month, its folder is probably gone, and what it holds of those runs should go too.
_UNUSED_SECONDS = 30 * 86_400
_TABLES = """
    PRAGMA secure_delete = ON;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, name BLOB UNIQUE, stamp, entry);
    CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5(words, tokenize = 'ascii');
"""


class Index:
    """One thread at a time. With no `file`, or one that cannot be written, it is held in memory."""

    def __init__(self, file: Path | None = None) -> None:
        self._file = file
        self._connection: sqlite3.Connection | None = None
        self.lost = False
        """Set when it had to begin again, empty. Its user then fills it anew."""

    @classmethod
    def of(cls, folder: Path) -> "Index":
        """It lies in the user's data folder, since `folder` may be read-only or a stranger's."""
        name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
        return cls(home() / "indexes" / f"{name}.sqlite")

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
                _remove_unused(self._file.parent)
            if self._file:
                self._file.touch(0o600)
            self._connection = sqlite3.connect(self._file or ":memory:", check_same_thread=False)
            self._connection.executescript(_TABLES)
        return self._connection


def _remove_unused(folder: Path) -> None:
    for file in folder.glob("*.sqlite"):
        with suppress(OSError):
            if time.time() - file.stat().st_mtime > _UNUSED_SECONDS:
                file.unlink()


def stamp_of(status: os.stat_result) -> str:
    """Differs if the file has changed, or would be read differently."""
    return f"{_edition()} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_size}"


@cache
def _edition() -> str:
    return f"{version('mobile-explorer')}/{_REVISION}"


def packed(entry: LibraryEntry) -> bytes:
    """Without its path, which depends on how the folder was named."""
    own = {field.name: getattr(entry, field.name) for field in fields(entry)}
    return json.dumps(own | {"path": None}).encode()


def unpacked(data: bytes, path: Path) -> LibraryEntry:
    own = json.loads(data)
    lists = {name: tuple(own[name]) for name in ("problems", "tags")}
    return LibraryEntry(**own | lists | {"path": path})
