"""One run, whoever drives it: its start, its settings, its explorer and its end."""
