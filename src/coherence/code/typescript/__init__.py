"""TypeScript and JavaScript, read by tree-sitter and resolved by the TypeScript 7 server."""
