"""Scope: the project as it is now, on a live page or in one file."""
