"""A `Codec` in a file of this folder is found by itself."""
