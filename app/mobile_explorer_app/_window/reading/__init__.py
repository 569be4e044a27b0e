"""A run put into the words, spans and nodes that views draw. Nothing here uses Qt."""
