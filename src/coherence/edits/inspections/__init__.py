"""Quick checks of an edit's text. Each counts only what the edit added."""
