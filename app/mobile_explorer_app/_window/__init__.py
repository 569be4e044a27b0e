"""The Qt window. The files here start Qt and put the main window together."""
