"""The explorer: ranking, probing, rollback, and the outline of what lies ahead."""
