"""The inspector panel: the details of the event under the playhead."""
