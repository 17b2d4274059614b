"""Judges a tool call, as text, for what it would destroy or leak."""
