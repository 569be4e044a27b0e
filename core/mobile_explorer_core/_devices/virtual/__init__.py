"""A simulated Android phone that needs no set-up."""
