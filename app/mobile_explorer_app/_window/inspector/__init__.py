"""The details of whatever is under the playhead."""
