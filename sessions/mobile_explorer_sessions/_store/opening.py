"""Makes a session file ready to read: whole again after a kill, and in the current format."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mobile_explorer_core._basics.errors import UsageError
from mobile_explorer_sessions._store import schema, side_files
from mobile_explorer_sessions._store.database import pragma, refusing
from mobile_explorer_sessions._store.session_file import identify, reading


def real_path(path: str | os.PathLike[str]) -> Path:
    """Side files lie beside the file itself, and not beside a link to it."""
    return Path(os.path.realpath(Path(path).expanduser()))


@contextmanager
def ready(file: Path, upgrade: bool = False) -> Iterator[Path]:
    """`file`, or a passing copy if it needs work that its folder or its disk does not allow.

    Without `upgrade`, an older file that can be read as it lies is left as it is.
    """
    version = identify(file)
    with ExitStack() as stack:

        def scratch() -> Path:
            with refusing(file, "copy"):
                return Path(stack.enter_context(TemporaryDirectory(prefix="mobile-explorer-")))

        if side_files.present(file) and not side_files.writer_alive(file):
            side_files.recover(file)
            if side_files.present(file) and not _readable(file):
                file = _recovered_copy(file, scratch())
        later = set(range(version + 1, schema.FORMAT_VERSION + 1))
        lacks_table = any(map(schema.ADDED_TABLES.get, later))
        if (upgrade and lacks_table) or not later <= schema.ADDED_TABLES.keys():
            if side_files.writer_alive(file):
                raise UsageError(f"An older release is still recording {file}. Let it finish.")
            # Alembic is slow to import, and seldom needed.
            from mobile_explorer_sessions._store.migration import migrate

            file = migrate(file, version, scratch())
        yield file


def _readable(file: Path) -> bool:
    """To read a log, SQLite needs an index of it, which it may be unable to make."""
    try:
        with reading(file) as connection:
            pragma(connection, "schema_version")
    except UsageError:
        return False
    return True


def _recovered_copy(file: Path, scratch: Path) -> Path:
    with refusing(file, "copy"):
        for part in (file, *side_files.present(file, side_files.LOGS)):
            if part.is_file():
                shutil.copyfile(part, scratch / part.name)
    side_files.recover(scratch / file.name)
    return scratch / file.name
