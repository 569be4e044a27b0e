"""Dialogs and tool windows that the menus open."""
