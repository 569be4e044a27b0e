"""The main window's docked views and bars."""
