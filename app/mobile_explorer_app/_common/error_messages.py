"""Any failure as one line for the person."""

import errno
import logging
from pathlib import Path

from mobile_explorer_app._common.log_file import log_path, without_secrets
from mobile_explorer_core._basics.credentials import without_credentials
from mobile_explorer_core._basics.errors import ExplorerError
from mobile_explorer_core._basics.paths import file_error

_log = logging.getLogger(__name__)


def foreseen(error: BaseException) -> ExplorerError:
    """What was not foreseen also goes to the log."""
    if isinstance(error, ExplorerError):
        return error
    if isinstance(error, OSError) and isinstance(error.filename, str | Path):
        return file_error("use", Path(error.filename), error)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return ExplorerError("The disk is full. Make room, and try again.")
    _log.error("Unexpected failure.", exc_info=error)
    cause = without_secrets(str(error))
    return ExplorerError(f"Unexpected {type(error).__name__}: {cause}. See {log_path()}.")


def explain(error: BaseException) -> str:
    return without_credentials(str(foreseen(error)))
