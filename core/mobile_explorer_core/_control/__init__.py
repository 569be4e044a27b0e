"""The one door to the phone: it records, lets the debugger pause, and asks for approval."""
