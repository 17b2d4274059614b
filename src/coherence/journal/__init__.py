"""Append-only records, committed with the project."""
