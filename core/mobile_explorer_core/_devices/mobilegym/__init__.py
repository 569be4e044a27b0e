"""MobileGym, a simulator of Android that runs in a browser, as a phone."""
