"""Experiments: many episodes, run side by side and kept in one folder."""
