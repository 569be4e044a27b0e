"""What is worked out from a record: summary, problems, diff, what-if and asking again."""
