"""How each host is started without a terminal, and how its output is read."""
