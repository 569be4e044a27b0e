"""The agent engine, its devices and its reasoners."""
