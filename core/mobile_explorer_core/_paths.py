"""Where the program keeps its files."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The user's data folder, which may not exist yet."""
    chosen = os.environ.get("MOBILE_EXPLORER_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("mobile-explorer")
