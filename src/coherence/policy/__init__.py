"""Turns the rules in CLAUDE.md and AGENTS.md into entries that the host enforces."""
