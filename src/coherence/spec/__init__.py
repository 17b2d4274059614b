"""Reads the components and invariants that a project declares."""
