"""Runs an agent headless, follows it, and reports what happened."""
