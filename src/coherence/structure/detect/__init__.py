"""Finds where work enters a project, from what its frameworks register. Runs none of it."""
