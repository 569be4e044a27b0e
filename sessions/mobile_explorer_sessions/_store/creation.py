"""Makes the file for a new session."""

import os
import secrets
import time
from functools import cache
from pathlib import Path

from mobile_explorer_core._errors import UsageError
from mobile_explorer_core._paths import home
from mobile_explorer_sessions._store import schema, side_files
from mobile_explorer_sessions._store.database import connect, pragma, refusing


def library_folder() -> Path:
    return home() / "sessions"


def new_session_path(goal: str = "") -> Path:
    """An unused path in the library. The name leaves out the goal, which may hold a password."""
    name = f"{time.strftime('%Y-%m-%d_%H%M%S')}_{secrets.token_hex(3)}"
    return library_folder() / (name + schema.SUFFIX)


def create(path: Path, overwrite: bool) -> None:
    """Put an empty session at `path`, whole or not at all, and claim it for this process."""
    with refusing(path, "write"):
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file. Give a name such as run{schema.SUFFIX}.")
        if side_files.writer_alive(path):
            raise UsageError(f"Another run is being recorded to {path}. Choose another name.")
        if path.exists() and not overwrite:
            raise UsageError(f"{path} already exists. Choose another name, or remove it.")
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        # SQLite would apply a log left by an earlier file of this name.
        for stale in side_files.present(path):
            stale.unlink()
        draft = side_files.beside(path, f"-{secrets.token_hex(3)}")
        side_files.claim(path)
        try:
            draft.touch(0o600, exist_ok=False)
            draft.write_bytes(_empty_session())
            _publish(draft, path, overwrite)
        except OSError:
            side_files.release(path)
            raise
        finally:
            draft.unlink(missing_ok=True)


def _publish(draft: Path, path: Path, overwrite: bool) -> None:
    if not overwrite:
        try:
            os.link(draft, path)
        except OSError:
            # Either the name was just taken, and this fails too, or there are no hard links here.
            path.touch(0o600, exist_ok=False)
        else:
            return
    draft.replace(path)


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
    # The header's mark for a write-ahead log, with which no reader ever holds up the engine.
    image[18:20] = b"\2\2"
    return bytes(image)
