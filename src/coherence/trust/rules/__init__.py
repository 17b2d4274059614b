"""The rules, one table to a family."""
