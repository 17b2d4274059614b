"""Checks a project's rules against its code."""
