"""The MCP server, for clients that have no hooks."""
