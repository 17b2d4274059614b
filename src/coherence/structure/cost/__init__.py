"""The cost of change: what to read before one, and which code no enforcement reaches."""
