"""The adapter for AndroidWorld. Its package is optional, so only some modules here import it."""
