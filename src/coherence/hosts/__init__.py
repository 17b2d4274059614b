"""One module per agent host: its wire format and its settings."""
