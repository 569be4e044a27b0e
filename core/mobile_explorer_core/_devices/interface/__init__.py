"""What every kind of device shares."""
