"""Reusable views that know no model, with the theme, the icons and the marks."""
