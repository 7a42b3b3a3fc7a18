"""The Lambda host, which runs the real bootstrap."""
