"""Turns verified UI edits on for a project. Start at `set_up.py`."""
