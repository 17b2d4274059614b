"""What `init --ui` would write, and how it is taken out. Working it out writes nothing."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

from coherence.adoption.set_up import Change, config_changes, hook_changes, hook_chores
from coherence.adoption.ui import guidance, servers
from coherence.adoption.ui.apps import is_known, with_ui_section
from coherence.hosts.claude import CLAUDE
from coherence.hosts.hook_file import put, stored
from coherence.hosts.install import install
from coherence.hosts.launcher import server_command
from coherence.hosts.locating import USE_THIS_INSTALLATION, locate_script
from coherence.hosts.marks import is_custom, without_mark
from coherence.hosts.registry import HOSTS
from coherence.hosts.settings import SettingsFile
from coherence.hosts.user_level import user_settings
from coherence.hosts.wiring import local_layer, read_wiring
from coherence.memory.briefing import NAME as BRIEFING
from coherence.model.problems import InputError
from coherence.model.quoting import one_line, quoted
from coherence.workspace.config import load_config
from coherence.workspace.registry import tidy, top_of
from coherence.workspace.root import CONFIG_NAME

Rewrite = Callable[[str], str]  # From a file's text to its new text. Empty is no file.

DEFAULT_HOSTS = ("claude", "codex")
_SERVERS = {
    "claude": (servers.CLAUDES, servers.with_claude_entry),
    "codex": (servers.CODEXS, servers.with_codex_entry),
}


def ui_changes(root: Path, app: str, hosts: Collection[str]) -> Iterator[Change]:
    top = top_of(root)
    folder = root.relative_to(top).as_posix()
    yield from config_changes(root, ())
    settings = load_config(root)[0].ui
    if settings is None or tidy(settings.app) != app:
        config = os.path.normpath(f"{folder}/{CONFIG_NAME}")
        yield from _change(top, config, "the `ui` section", partial(with_ui_section, app))
    yield from hook_changes(top, hosts)
    yield from _hook_updates(top, hosts)
    for host, (file, add) in _SERVERS.items():
        if host in hosts:
            entry = partial(add, _server_name(root), server_command(folder))
            yield from _change(top, file, f"the MCP server for {HOSTS[host].title}", entry)
    if "claude" in hosts:
        yield from _change(
            top, guidance.DEFINITION, "an agent for UI edits", guidance.with_definition
        )
        if not _default_agent(top):
            purpose = f"makes {guidance.AGENT} the default agent"
            yield from _change(top, CLAUDE.settings, purpose, guidance.with_default_agent)
    yield from _change(top, BRIEFING, "a section on UI edits", guidance.with_section)


def ui_chores(root: Path, app: str, hosts: Collection[str]) -> Iterator[str]:
    """What is left to a person, once the changes are made."""
    top, name, settings = top_of(root), _server_name(root), load_config(root)[0].ui
    if not is_known(root, app) and not (settings and settings.serve):
        yield "Set `ui.build`, `ui.serve` and `ui.routes`: see `coherence docs ui-builds`."
    for host, (file, _) in _SERVERS.items():
        entry = servers.servers_in(file, _text(top, file)).get(name) if host in hosts else None
        if entry is not None and not servers.is_ours(entry):
            timeout = f", with tool_timeout_sec = {servers.TOOL_TIMEOUT}" * (host == "codex")
            yield f"Your server {name} in {file} was kept. It must run `coherence mcp`{timeout}."
    if "claude" in hosts:
        yield f"Start Claude Code at the top of the repository, and approve the MCP server {name}."
        if (default := _default_agent(top)) != guidance.AGENT:
            yield (
                f"Your default agent {quoted(default)} was kept. For UI work, run "
                f"`claude --agent {guidance.AGENT}`."
            )
    yield from hook_chores(top, hosts)
    for host in hosts:
        loaded = HOSTS[host].instruction_files(top, "")
        if loaded and not HOSTS[host].loads_briefing(top / BRIEFING, top, ""):
            how = (
                "Add the line `@AGENTS.md`" if host == "claude" else "Copy the section on UI edits"
            )
            file = one_line(loaded[0].name)
            yield f"{HOSTS[host].title} reads {file}, not {BRIEFING}. {how} to it."
    if any(locate_script(HOSTS[host], top) is None for host in hosts):
        yield f"Put coherence and coherence-hook on PATH, or {USE_THIS_INSTALLATION}."


def guidance_removals(top: Path) -> Iterator[Change]:
    """What all the projects of a repository share."""
    definition = _text(top, guidance.DEFINITION)
    is_default = SettingsFile(top, CLAUDE.settings).get("agent") == guidance.AGENT
    if is_default and not guidance.without_definition(definition):
        yield from _change(
            top, CLAUDE.settings, "the default agent", guidance.without_default_agent
        )
    yield from _change(
        top, guidance.DEFINITION, "the agent for UI edits", guidance.without_definition
    )
    yield from _change(top, BRIEFING, "the section on UI edits", guidance.without_section)


def _server_name(root: Path) -> str:
    folder = root.relative_to(top_of(root)).as_posix()
    return "coherence" if folder == "." else "coherence-" + re.sub(r"[^A-Za-z0-9_]", "-", folder)


def _default_agent(top: Path) -> str:
    files = local_layer(CLAUDE, top), SettingsFile(top, CLAUDE.settings), user_settings(CLAUDE)
    return next((str(agent) for file in files if (agent := file.get("agent"))), "")


def _hook_updates(top: Path, hosts: Collection[str]) -> Iterator[Change]:
    for host in (HOSTS[name] for name in hosts):
        wiring = read_wiring(host, top)
        if wiring.command and wiring.drift:
            custom = without_mark(wiring.command) if is_custom(wiring.command) else None
            mend = partial(install, host, top, wiring.files == (host.local_settings,), custom)
            yield Change(wiring.files, f"updates the hooks for {host.title}", mend)


def _change(top: Path, name: str, purpose: str, rewrite: Rewrite) -> Iterator[Change]:
    def make() -> None:
        # Read again, because an earlier change may have written the same file.
        content = rewrite(_text(top, name)).encode()
        put(top, name, content if content or (top / name).is_symlink() else None)

    if rewrite(text := _text(top, name)) != text:
        yield Change((name,), purpose, make)


def _text(top: Path, name: str) -> str:
    try:
        return (stored(top / name) or b"").decode()
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
