"""What every view is made from: the theme, marks, icons, safe text and background jobs."""
