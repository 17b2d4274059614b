"""The map of a project: components, interfaces, entrances and their routes."""
