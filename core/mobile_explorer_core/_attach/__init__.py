"""Another process's agent: the adb and model proxies that it runs behind, and its steps."""
