"""The state that the window shows, with Qt signals for its changes, and what fills it."""
