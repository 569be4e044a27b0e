"""What every kind of reasoner and backend shares."""
