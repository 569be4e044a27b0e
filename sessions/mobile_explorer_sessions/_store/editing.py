"""Changes what a session says about its run: its title, notes and annotations."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_sessions._store import annotations, schema
from mobile_explorer_sessions._store.database import connect, refusing
from mobile_explorer_sessions._store.opening import ready, real_path
from mobile_explorer_sessions._store.session_file import check_tables


def edit(file: Path, column: Literal["title", "notes"], text: str) -> None:
    if len(text) > schema.MAX_NOTES:
        raise UsageError(f"That is over {schema.MAX_NOTES:,} characters. Shorten it.")
    with _changing(file, upgrade=False) as connection:
        connection.execute(schema.about.update().values({column: annotations.storable(text)}))


def annotate(path: str | os.PathLike[str], *rows: annotations.Row) -> None:
    with _changing(real_path(path), upgrade=True) as connection:
        annotations.store(connection, rows)


@contextmanager
def _changing(file: Path, upgrade: bool) -> Iterator[Connection]:
    with refusing(file):
        if not file.stat().st_mode & stat.S_IWUSR:
            raise UsageError(f"Cannot change {file}: it is read-only.")
    with ready(file, upgrade) as opened:
        if opened != file:
            raise UsageError(f"Cannot change {file}: its folder is read-only or its disk is full.")
    with refusing(file, "change"), connect(file, "mode=rw") as connection:
        check_tables(connection, file)
        yield connection
        connection.commit()
