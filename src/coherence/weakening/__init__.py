"""Tells when the rules ask less than they did, and whether a person has accepted that."""
