"""Turns the map of a project into a drawing."""
