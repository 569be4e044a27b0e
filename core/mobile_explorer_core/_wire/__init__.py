"""One codec for each model API: its requests, replies and streams, read and written."""
