"""Connects each menu command to what it does, and enables it when it can be used."""
