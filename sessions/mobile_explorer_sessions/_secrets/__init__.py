"""Keeps passwords and other typed secrets out of what is stored or exported."""
