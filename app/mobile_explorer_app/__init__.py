"""The window and the command line."""

from mobile_explorer_app._cli.main import main

__all__ = ["main"]
