"""Checks types, builds and serves the application, in a copy."""
