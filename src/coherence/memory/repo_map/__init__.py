"""The symbols that the rest of the code leans on most."""
