"""The log of every decision at a tool call. It is append-only, and a chain of hashes."""
