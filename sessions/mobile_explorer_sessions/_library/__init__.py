"""The sessions in a folder as a table of runs: its rows, its index, and questions put to it."""
