"""The adb protocol from the server's side, and a simulated phone that answers it."""
