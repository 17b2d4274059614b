"""Every command, hook event, MCP tool and Scope view, in a project that uses every feature."""
