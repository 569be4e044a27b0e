"""The settings dialog, and the drop-down lists for the device, the model and the agent."""
