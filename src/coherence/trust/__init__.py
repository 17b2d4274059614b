"""Finds risky constructs in a project's files, and scores them."""
