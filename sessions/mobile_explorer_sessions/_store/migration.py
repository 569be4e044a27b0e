"""Brings the tables of an older file up to the current format."""

import itertools
import shutil
import stat
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from mobile_explorer_sessions._store import schema, side_files
from mobile_explorer_sessions._store.database import connect, damaged, pragma, refusing
from mobile_explorer_sessions._store.session_file import check_inert, check_tables, reading

SCRIPTS = Path(__file__).with_name("migrations")


def migrate(path: Path, version: int, scratch: Path) -> Path:
    """Returns the file to read: `path` itself, or where that cannot be replaced, a copy.

    The work is done on the copy, so a failure at any point leaves the original as it was.
    """
    copy = scratch / path.name
    with refusing(path, "upgrade"):
        copy.touch(0o600)
        with reading(path) as original, connect(copy, "mode=rw") as target:
            check_inert(original, path)
            original.connection.backup(target.connection.dbapi_connection)
            side_files.fold_in(target, patience=0)
        try:
            run_scripts(copy)
        except CommandError as error:
            raise damaged(path, "its format version is unknown") from error
        with reading(copy) as upgraded:
            check_tables(upgraded, path)
    # A log that could not be folded in belongs to the old tables.
    replaceable = not side_files.present(path) and path.stat().st_mode & stat.S_IWUSR
    return path if replaceable and _replace(path, copy, version) else copy


def run_scripts(path: Path) -> None:
    config = Config()
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    with connect(path, "mode=rw") as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        pragma(connection, f"user_version = {schema.FORMAT_VERSION}")
        connection.commit()


def _replace(path: Path, upgraded: Path, version: int) -> bool:
    endings = (f".v{version}{f'-{n}' if n else ''}.bak" for n in itertools.count())
    backup = next(name for end in endings if not (name := side_files.beside(path, end)).exists())
    draft = side_files.beside(path, "-upgraded")
    made: list[Path] = []
    try:
        for source, target in ((path, backup), (upgraded, draft)):
            target.touch(0o600)
            made.append(target)
            shutil.copyfile(source, target)
        draft.replace(path)
    except OSError:
        for target in made:
            target.unlink()
        return False
    return True
