"""The events of a run, and what is derived from them."""
