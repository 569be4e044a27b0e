"""Getting at a file that may be anything: a session, half of one, or a trap."""

import hashlib
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, bindparam, select

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_sessions._store import schema, side_files
from mobile_explorer_sessions._store.database import (
    connect,
    damaged,
    not_a_session,
    pragma,
    refusing,
    too_new,
)

_BLOB = select(schema.blobs.c.data).where(schema.blobs.c.sha == bindparam("sha"))
_CODE = """
    SELECT 1 FROM sqlite_master WHERE type NOT IN ('table', 'index') OR NOT rootpage
    OR type = 'index' AND sql IS NOT NULL OR sql LIKE '%CHECK%'
"""
_COLUMNS = """
    SELECT t.name, c.name, c.pk > 0, c.hidden FROM sqlite_master t, pragma_table_xinfo(t.name) c
    WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'
"""


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    """A connection to hold briefly: a writer can only remove its log when no reader is there."""
    changing = side_files.present(path, (*side_files.LOGS, side_files.WRITER))
    with (
        refusing(path),
        connect(path, "mode=ro" if changing else "mode=ro&immutable=1") as connection,
    ):
        yield connection


def identify(path: Path) -> int:
    """The format version of a file that this release can open. It changes nothing on disk."""
    with refusing(path):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise not_a_session(path)
        if status.st_size == 0:
            raise UsageError(f"{path} is empty, so it holds no session.")
        # Closing a file opened in any other way would drop the locks of a writer in this process.
        with connect(path, "mode=ro&immutable=1") as connection:
            # Reads the header even if the pages that it counts are still in the log.
            pragma(connection, "writable_schema = ON")
            if pragma(connection, "application_id") != schema.APPLICATION_ID:
                raise not_a_session(path)
            version, page = pragma(connection, "user_version"), pragma(connection, "page_size")
    assert isinstance(version, int) and isinstance(page, int)
    if version > schema.FORMAT_VERSION:
        raise too_new(path)
    if version < 1:
        raise damaged(path, "it has no format version")
    if status.st_size % page and not side_files.present(path):
        raise damaged(path, "it is cut short")
    return version


def check_inert(connection: Connection, path: Path) -> None:
    """Refuse views, triggers and the like, by which a file could run SQL of its own."""
    if connection.exec_driver_sql(_CODE).first():
        raise damaged(path, "it holds SQL that no session has")


def check_tables(connection: Connection, path: Path) -> None:
    check_inert(connection, path)
    lacking = lacking_tables(connection)
    expected = {
        (table.name, column.name, column.primary_key, False)
        for table in schema.metadata.tables.values()
        if table.name not in lacking
        for column in table.columns
    }
    if {tuple(row) for row in connection.exec_driver_sql(_COLUMNS)} != expected:
        raise damaged(path, "its tables are not those of a session")


def lacking_tables(connection: Connection) -> set[str]:
    """Those that came with a later format than this file's."""
    version = pragma(connection, "user_version")
    assert isinstance(version, int)
    return {x for since, names in schema.ADDED_TABLES.items() if since > version for x in names}


def read_blob(path: Path, sha: str) -> bytes:
    with reading(path) as connection:
        data = connection.execute(_BLOB, {"sha": sha}).scalar()
    if data is None:
        raise UsageError(f"A picture or a detail is missing from {path}.")
    if not isinstance(data, bytes) or hashlib.sha256(data).hexdigest() != sha:
        raise damaged(path, "a picture or a detail is corrupt")
    return data
