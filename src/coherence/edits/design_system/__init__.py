"""Generates component IDs and an application's design-system section. Writes nothing."""
