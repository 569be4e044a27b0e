"""What the proxies hear, on its way to the run."""
