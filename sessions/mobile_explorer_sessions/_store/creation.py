"""Makes the file for a new session."""

import secrets
import time
from functools import cache
from pathlib import Path

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_core._basics.paths import home
from mobile_explorer_sessions._store import schema, side_files
from mobile_explorer_sessions._store.database import connect, pragma, refusing
from mobile_explorer_sessions._store.drafts import check_free, drafting


def library_folder() -> Path:
    return home() / "sessions"


def new_session_path() -> Path:
    """An unused path in the library. The name leaves out the goal, which may hold a password."""
    name = f"{time.strftime('%Y-%m-%d_%H%M%S')}_{secrets.token_hex(3)}"
    return library_folder() / (name + schema.SUFFIX)


def create(path: Path, overwrite: bool) -> None:
    """Put an empty session at `path`, and claim it for this process."""
    with refusing(path, "write"):
        make_way(path, overwrite)
        side_files.claim(path)
        try:
            with drafting(path, overwrite) as draft:
                draft.write_bytes(_empty_session())
        except UsageError:
            side_files.release(path)
            raise


def make_way(path: Path, overwrite: bool) -> None:
    """Check that a session may go to `path`, and clear away what an earlier one left beside it."""
    if side_files.writer_alive(path):
        raise UsageError(f"Another run is being recorded to {path}. Choose another name.")
    check_free(path, overwrite)
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if path.exists() and side_files.present(path):
        # The old session stays whole until it is really replaced.
        side_files.recover(path)
    # SQLite would apply an old log to the new file.
    for stale in side_files.present(path):
        stale.unlink()


@cache
def _empty_session() -> bytes:
    with connect(Path("empty"), "mode=memory") as connection:
        pragma(connection, "page_size = 8192")
        pragma(connection, f"application_id = {schema.APPLICATION_ID}")
        pragma(connection, f"user_version = {schema.FORMAT_VERSION}")
        schema.metadata.create_all(connection)
        connection.execute(schema.about.insert().values(title="", notes="", rewrites=0))
        revision = str(schema.FORMAT_VERSION)
        connection.execute(schema.alembic_version.insert().values(version_num=revision))
        connection.commit()
        image = bytearray(connection.connection.serialize())
    image[18:20] = side_files.LOGGED
    return bytes(image)
