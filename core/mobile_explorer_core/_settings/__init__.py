"""What can be set for a run, and the agents as rows of switches."""
