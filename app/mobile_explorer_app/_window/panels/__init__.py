"""The docked views of a run."""
