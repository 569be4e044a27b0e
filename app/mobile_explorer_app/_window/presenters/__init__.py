"""Turns a run into the text, spans and nodes that views draw. Nothing here uses Qt."""
