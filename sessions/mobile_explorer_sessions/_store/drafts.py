"""Writes a file whole or not at all, for its owner's eyes only, and never over another unasked."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mobile_explorer_core._basics.errors import ExplorerError, UsageError
from mobile_explorer_sessions._store import side_files
from mobile_explorer_sessions._store.database import refusing


def check_free(path: Path, overwrite: bool) -> None:
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is not a file. Give a file name.")
    if path.exists() and not overwrite:
        raise UsageError(f"{path} already exists. Choose another name, or remove it first.")


@contextmanager
def drafting(path: Path, overwrite: bool) -> Iterator[Path]:
    """An empty file to fill, which then becomes `path`."""
    with refusing(path, "write"):
        check_free(path, overwrite)
        draft = path.with_name(f".draft-{secrets.token_hex(6)}")
        draft.touch(0o600, exist_ok=False)
        try:
            yield draft
            if overwrite or not _link(draft, path):
                draft.replace(path)
        except ExplorerError as error:
            # The user knows nothing of the draft.
            error.args = (str(error).replace(draft.name, path.name),)
            raise
        finally:
            for left in (draft, *side_files.present(draft)):
                left.unlink(missing_ok=True)


def _link(draft: Path, path: Path) -> bool:
    """Take a name that must still be free. False if it could only be reserved."""
    try:
        os.link(draft, path)
    except OSError:
        # Some file systems have no hard links.
        path.touch(0o600, exist_ok=False)
        return False
    return True
