"""The project's root, config and files, and the user's local state."""
