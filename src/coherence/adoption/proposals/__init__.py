"""Proposes rules from the code as it stands."""
