"""Runs that are going on: in this process, or in another."""
