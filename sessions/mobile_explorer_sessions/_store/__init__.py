"""The session file: one SQLite database a run."""
