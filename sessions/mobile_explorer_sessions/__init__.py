"""Session files: recording, reading, the library, export and import."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mobile_explorer_sessions._export.export import export_session
    from mobile_explorer_sessions._importers.batch import import_runs
    from mobile_explorer_sessions._library.entry import LibraryEntry
    from mobile_explorer_sessions._library.library import Library
    from mobile_explorer_sessions._recorder import Recorder
    from mobile_explorer_sessions._store.creation import new_session_path
    from mobile_explorer_sessions._store.session import Session
    from mobile_explorer_sessions._store.writer import SessionWriter

__all__ = [
    "Library",
    "LibraryEntry",
    "Recorder",
    "Session",
    "SessionWriter",
    "export_session",
    "import_runs",
    "new_session_path",
]

# Imported on first use, so that `--help` does not wait for SQLAlchemy.
_MODULES = {
    "Library": "_library.library",
    "LibraryEntry": "_library.entry",
    "Recorder": "_recorder",
    "Session": "_store.session",
    "SessionWriter": "_store.writer",
    "export_session": "_export.export",
    "import_runs": "_importers.batch",
    "new_session_path": "_store.creation",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
