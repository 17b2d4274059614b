"""`coherence mcp`."""

import json
import os
import shlex

import click

from coherence.cli.common import print_json, project_or_registry, root_argument
from coherence.lifecycle.installation import command_name


@click.command()
@root_argument
@click.option(
    "--show-config",
    type=click.Choice(["json", "codex"]),
    is_flag=False,
    flag_value="json",
    help="Print a client's entry for this server: as JSON, or for Codex's config.toml.",
)
def mcp(root: str | None, show_config: str | None) -> None:
    """Serve the project over MCP, on standard input and output."""
    folder = project_or_registry(root)
    program, *arguments = shlex.split(command_name())
    arguments += ["mcp", str(folder)] if root else ["mcp"]
    if show_config == "json":
        return print_json({"mcpServers": {"coherence": {"command": program, "args": arguments}}})
    if show_config:
        entry = f"command = {json.dumps(program)}\nargs = {json.dumps(arguments)}"
        return click.echo(f"[mcp_servers.coherence]\n{entry}")
    from coherence.mcp.server import serve

    os.chdir(folder)
    return serve(click.get_current_context().find_root().command)
