"""What may be probed, and what needs a person's approval."""
