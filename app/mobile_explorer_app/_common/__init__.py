"""What the command line, the window and the Python API all use."""
