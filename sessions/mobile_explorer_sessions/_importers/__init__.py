"""Runs of other agents, brought in as sessions."""
