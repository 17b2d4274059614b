"""Stands in for a client that has no hooks, when it asks what they would have told it."""

from coherence.hosts.host import Host
from coherence.hosts.wire import EVENTS

HOOKLESS = Host(name="mcp", title="An MCP client", events=EVENTS, tools={}, settings="")
