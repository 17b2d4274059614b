"""Invariants that a test enforces: running that test, and proving that it can fail."""
