"""The window that shows stored app maps."""
