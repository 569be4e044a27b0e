"""The log file."""

import logging
from contextlib import suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from mobile_explorer_core._basics.credentials import without_credentials
from mobile_explorer_core._basics.paths import home


def log_path() -> Path:
    return home() / "mobile-explorer.log"


def without_secrets(text: str) -> str:
    """Masks the passwords typed so far, the server's key, and credentials in addresses."""
    from mobile_explorer_sessions._secrets.masking import Masker, typed_passwords

    return without_credentials(Masker(typed_passwords).text(text))


class _LogFile(RotatingFileHandler):
    def format(self, record: logging.LogRecord) -> str:
        stamp = f"{logging.Formatter().formatTime(record)} {record.levelname} {record.name}"
        return f"{stamp}: {without_secrets(super().format(record))}"

    def handleError(self, record: logging.LogRecord) -> None:
        """On a full disk, logging would print the record, unmasked, with a traceback."""

    def _open(self) -> TextIOWrapper:
        Path(self.baseFilename).touch(mode=0o600)
        return super()._open()


def start_logging() -> None:
    """Only our own messages are kept: other libraries log request bodies and typed text."""
    root = logging.getLogger()
    if root.handlers:
        return
    root.addHandler(logging.NullHandler())
    logging.captureWarnings(True)
    with suppress(OSError):
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        handler = _LogFile(
            log_path(), maxBytes=2_000_000, backupCount=1, encoding="utf-8", errors="replace"
        )
        handler.addFilter(lambda record: record.name.startswith("mobile_explorer"))
        root.addHandler(handler)
        for package in ("app", "sessions", "core"):
            logging.getLogger(f"mobile_explorer_{package}").setLevel(logging.INFO)
