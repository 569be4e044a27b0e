"""A session in forms that other people and programs can read."""
