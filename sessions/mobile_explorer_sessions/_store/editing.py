"""Changes a session's title or notes."""

from pathlib import Path
from typing import Literal

from mobile_explorer_core._errors import UsageError
from mobile_explorer_sessions._store import schema
from mobile_explorer_sessions._store.database import connect, refusing
from mobile_explorer_sessions._store.opening import ready
from mobile_explorer_sessions._store.session_file import check_tables


def edit(file: Path, column: Literal["title", "notes"], text: str) -> None:
    if len(text) > schema.MAX_NOTES:
        raise UsageError(f"That is over {schema.MAX_NOTES:,} characters. Shorten it.")
    with ready(file) as opened:
        if opened != file:
            raise UsageError(f"Cannot change {file}: its folder is read-only or its disk is full.")
    with refusing(file, "change"), connect(file, "mode=rw") as connection:
        check_tables(connection, file)
        text = text.encode(errors="replace").decode()
        connection.execute(schema.about.update().values({column: text}))
        connection.commit()
