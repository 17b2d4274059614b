"""Methods that a project has learned, delivered to an agent just before it needs them."""
