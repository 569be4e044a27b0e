"""What the dialects are built from."""
