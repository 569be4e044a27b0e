"""Connections to session files, and SQLite's failures in the user's words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.paths import file_error
from mobile_explorer_sessions._store.schema import MAX_BLOB_BYTES

#: `immutable` takes no locks and makes no side files, but does not see a write-ahead log.
Access = Literal["mode=ro&immutable=1", "mode=ro", "mode=rw", "mode=memory"]

FAILURES = (DBAPIError, sqlite3.Error, OSError)

_opened: ContextVar[sqlite3.Connection] = ContextVar("opened")
# One engine serves every file, so that each statement is compiled once.
_engine = create_engine("sqlite://", creator=_opened.get, poolclass=NullPool)


def connect(path: Path, access: Access) -> Connection:
    # SQLite takes a network share as a path that begins with two slashes, not as a host.
    address = path.absolute().as_uri().removeprefix("file://")
    address = address if address.startswith("/") else f"//{address}"
    driver = sqlite3.connect(f"file://{address}?{access}", uri=True, check_same_thread=False)
    driver.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_BLOB_BYTES + 1000)
    driver.execute("PRAGMA trusted_schema = OFF")
    token = _opened.set(driver)
    try:
        return _engine.connect()
    finally:
        _opened.reset(token)


def pragma(connection: Connection, statement: str) -> object:
    result = connection.exec_driver_sql(f"PRAGMA {statement}")
    return result.scalar() if result.returns_rows else None


def reason(error: BaseException) -> str:
    """A failure in a few words, without the statement, which may hold a password."""
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return str(error.orig if isinstance(error, DBAPIError) else error)


def code(error: BaseException) -> int:
    """SQLite's primary result code, or 0."""
    cause = error.orig if isinstance(error, DBAPIError) else error
    return int(getattr(cause, "sqlite_errorcode", 0)) & 0xFF


def damaged(path: Path, problem: str) -> UsageError:
    return UsageError(f"{path} is damaged: {problem}. Get another copy of it.")


def not_a_session(path: Path) -> UsageError:
    return UsageError(f"{path} is not a MobileExplorer session. Choose a .mxs file.")


def too_new(path: Path) -> UsageError:
    return UsageError(f"{path} was recorded by a newer MobileExplorer. Upgrade to open it.")


@contextmanager
def refusing(path: Path, verb: str = "read") -> Iterator[None]:
    """Turns whatever goes wrong with a file into a UsageError."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise damaged(path, "its tables cannot be read") from error
    except OSError as error:
        raise file_error(verb, path, error) from error
    except FAILURES as error:
        match code(error):
            case sqlite3.SQLITE_NOTADB:
                raise not_a_session(path) from error
            case sqlite3.SQLITE_CORRUPT:
                raise damaged(path, "it is cut short or corrupt") from error
            case sqlite3.SQLITE_TOOBIG:
                raise damaged(path, f"a part is over {MAX_BLOB_BYTES // 10**6} MB") from error
        # The driver quotes text that it cannot decode, and that may be anything.
        problem = reason(error).partition(" with text")[0]
        raise UsageError(f"Cannot {verb} {path}: {problem}.") from error
