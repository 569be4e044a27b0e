"""The window and the command line."""

from mobile_explorer_app._api import Run, open_workbench, run
from mobile_explorer_app._cli.main import main

__all__ = ["Run", "main", "open_workbench", "run"]
