"""What is known of apps: their screens, and which control leads where."""
