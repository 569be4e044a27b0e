"""The virtual phone's operating system, and the widgets that its apps are made of."""
