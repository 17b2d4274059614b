"""Python, read by tree-sitter and resolved by ty."""
