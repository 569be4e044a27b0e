"""Changes a session's title or notes."""

from pathlib import Path
from typing import Literal

from mobile_explorer_core._errors import UsageError
from mobile_explorer_sessions._store import schema
from mobile_explorer_sessions._store.database import connect, refusing
from mobile_explorer_sessions._store.session import Session


def edit(path: Path, column: Literal["title", "notes"], text: str) -> None:
    if len(text) > schema.MAX_NOTES:
        raise UsageError(f"That is over {schema.MAX_NOTES:,} characters. Shorten it.")
    # Opening it first refuses whatever is not a session.
    with Session(path) as session, refusing(path, "change"), connect(session.path, "mode=rw") as db:
        db.execute(schema.about.update().values({column: text.encode(errors="replace").decode()}))
        db.commit()
