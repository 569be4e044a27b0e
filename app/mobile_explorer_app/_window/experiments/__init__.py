"""The window that runs and shows experiments."""
