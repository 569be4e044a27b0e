"""Many runs at once: their table, two batches compared, and rechecks."""
