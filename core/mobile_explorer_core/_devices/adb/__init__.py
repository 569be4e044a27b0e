"""A real phone, reached through adb and uiautomator2."""
