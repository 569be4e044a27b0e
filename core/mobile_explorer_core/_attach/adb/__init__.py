"""The adb proxy, and the phone behind it."""
