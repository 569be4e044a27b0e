"""Checks that a set-up works, none of which sends the phone an input."""
