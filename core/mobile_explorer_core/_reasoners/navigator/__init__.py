"""The built-in stand-in for a model. It is not a VLM, and never sees the picture."""

from mobile_explorer_core._reasoners.navigator.navigator import Navigator

__all__ = ["Navigator"]
