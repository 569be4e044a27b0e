"""Where the program keeps its files, and how it writes one."""

import errno
import os
import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs

from mobile_explorer_core._basics.errors import UsageError


def home() -> Path:
    """The user's data folder, which may not exist yet."""
    chosen = os.environ.get("MOBILE_EXPLORER_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("mobile-explorer")


def write_whole(path: Path, data: bytes) -> None:
    """All or nothing, and readable by its owner only. Raises UsageError."""
    target = path.resolve()
    draft = target.parent / f".draft-{secrets.token_hex(6)}"
    try:
        draft.touch(0o600, exist_ok=False)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise file_error("write", path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def file_error(verb: str, path: Path, error: OSError) -> UsageError:
    """What the system said about a file, and what to do about it."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        remedy = " Make room, and try again."
    elif path.is_relative_to(home()):
        remedy = " Set MOBILE_EXPLORER_HOME to a folder that you may read and write."
    else:
        remedy = ""
    return UsageError(f"Cannot {verb} {path}: {error.strerror or error}.{remedy}")
