"""tach, import-linter and Pyright: what their settings declare, and what they really refuse."""
