"""Helps a project write its first specs."""
