"""Runs an agent again against what a session holds, in place of its phone, its model or both."""
