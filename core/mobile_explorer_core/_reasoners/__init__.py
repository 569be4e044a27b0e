"""Whatever chooses the next action."""
