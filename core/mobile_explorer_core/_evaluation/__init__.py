"""Running agents over suites of tasks, and comparing them."""
