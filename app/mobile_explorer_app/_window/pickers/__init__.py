"""Drop-down lists for the device, the model and the agent."""
