"""What is worked out from a record: summary, diagnosis, diff, what-if and asking again."""
