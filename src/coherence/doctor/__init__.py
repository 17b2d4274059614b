"""Finds what keeps the hooks from working, and says how to mend it."""
