"""What `Recorder` needs for a script that records itself: its messages, and being steered."""
