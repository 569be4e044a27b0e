"""The log file."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from mobile_explorer_core._paths import home


def log_path() -> Path:
    return home() / "mobile-explorer.log"


def start_logging() -> None:
    """Only our own messages are kept: other libraries log request bodies and typed text."""
    root = logging.getLogger()
    if root.handlers:
        return
    root.addHandler(logging.NullHandler())
    logging.captureWarnings(True)
    with suppress(OSError):
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        log_path().touch(mode=0o600)
        handler = RotatingFileHandler(
            log_path(), maxBytes=2_000_000, backupCount=1, encoding="utf-8"
        )
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        handler.addFilter(lambda record: record.name.startswith("mobile_explorer"))
        root.addHandler(handler)
        for package in ("app", "sessions", "core"):
            logging.getLogger(f"mobile_explorer_{package}").setLevel(logging.INFO)
