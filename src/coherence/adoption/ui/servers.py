"""Our entry among a host's MCP servers. Each function takes a file's text and returns the new."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from coherence.hosts.marks import MARK
from coherence.hosts.splice import JsonText
from coherence.model.limits import TooLargeError, shallow
from coherence.model.problems import InputError, Problem

CLAUDES, CODEXS = ".mcp.json", ".codex/config.toml"
TOOL_TIMEOUT = 1800
# Codex gives a server next to nothing else, and the hooks must find the same open edit.
_VARIABLES = (
    "COHERENCE_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_RUNTIME_DIR",
    "CHROMIUM",
    "PLAYWRIGHT_BROWSERS_PATH",
)
_CODEX_DEFAULTS = {
    "env_vars": _VARIABLES,
    "startup_timeout_sec": 60,
    "tool_timeout_sec": TOOL_TIMEOUT,
}
_HEADER = re.compile(r"^\ufeff?[ \t]*\[\[?[\w\"'. \t-]+\]", re.MULTILINE)


def is_ours(entry: object) -> bool:
    match entry:
        case {"args": [*_, str(script)]}:
            return script.endswith(MARK)
    return False


def servers_in(file: str, text: str) -> dict[str, Any]:
    key = "mcpServers" if file == CLAUDES else "mcp_servers"
    try:
        bare = text.removeprefix("\ufeff")
        parse: Callable[[str], Any] = json.loads if file == CLAUDES else tomllib.loads
        values = shallow(parse, bare) if bare.strip() else {}
    except (ValueError, TooLargeError) as error:
        problem = Problem(
            file, getattr(error, "lineno", 1), f"this cannot be read: {error}.", "correct it."
        )
        raise InputError(str(problem)) from None
    found = values.get(key, {}) if isinstance(values, dict) else None
    if not isinstance(found, dict):
        problem = Problem(
            file, 1, "these are not MCP settings.", f"list servers by name under {key}."
        )
        raise InputError(str(problem))
    return found


def with_claude_entry(name: str, command: list[str], text: str) -> str:
    """What a person has added to our entry stays, and so does an entry that is theirs."""
    servers = servers_in(CLAUDES, text)
    document = JsonText(text if text.strip("\ufeff \t\r\n") else "{}\n")
    wanted = {"command": command[0], "args": command[1:]}
    if "mcpServers" not in document.value():
        document.append((), {}, key="mcpServers")
    if name not in servers:
        document.append(("mcpServers",), wanted, key=name)
    elif is_ours(servers[name]):
        for key, value in wanted.items():
            if key not in servers[name]:
                document.append(("mcpServers", name), value, key=key)
            elif servers[name][key] != value:
                document.replace(("mcpServers", name, key), value)
    return document.text


def with_codex_entry(name: str, command: list[str], text: str) -> str:
    servers = servers_in(CODEXS, text)
    entry = servers.get(name, {})
    if name in servers and not is_ours(entry):
        return text
    wanted: dict[str, object] = {"command": command[0], "args": command[1:]}
    wanted |= {key: value for key, value in _CODEX_DEFAULTS.items() if key not in entry}
    wanted = {key: value for key, value in wanted.items() if entry.get(key) != value}
    if not wanted:
        return text
    line_break = "\r\n" if "\r\n" in text else "\n"
    if name not in servers:
        text += f"{line_break * bool(text)}[mcp_servers.{name}]{line_break}"
    start, end = next(iter(_tables(name, text)), (0, 0))
    table = text[start:end]
    for key, value in wanted.items():
        line = f"{key} = {json.dumps(value, ensure_ascii=False)}"
        if old := re.search(
            rf"(?m)^[ \t]*{key}[ \t]*=(\s*\[(?s:.*?)\][ \t]*(?=\r?$)|[^\r\n]*)", table
        ):
            table = table[: old.start()] + line + table[old.end() :]
        else:
            table += line_break * (not table.endswith("\n")) + line + line_break
    expected = servers | {name: entry | json.loads(json.dumps(wanted))}
    return _checked(name, text[:start] + table + text[end:], expected)


def without_codex_server(name: str, text: str) -> str:
    """Whoever wrote it."""
    servers = servers_in(CODEXS, text)
    we_wrote_it = is_ours(servers.pop(name))
    for start, end in reversed(_tables(name, text)):
        before = text[:start] or "\ufeff" * text.startswith("\ufeff")
        if (we_wrote_it and not text[end:]) or before.endswith(("\n\n", "\n\r\n")):
            before = before.removesuffix("\n").removesuffix("\r")  # The one that we added.
        text = before + text[end:]
    return _checked(name, text, servers)


def _tables(name: str, text: str) -> list[tuple[int, int]]:
    """The server's own and those within it, without the comments that lead to the next."""
    headers = list(_HEADER.finditer(text))
    found = []
    for header, end in zip(headers, [*(h.start() for h in headers[1:]), len(text)], strict=False):
        if re.sub(r"[\ufeff\s\"'\[\]]", "", header[0]).split(".")[:2] == ["mcp_servers", name]:
            lines = text[header.start() : end].splitlines(keepends=True)
            while lines[-1].strip()[:1] in ("", "#"):
                end -= len(lines.pop())
            found.append((header.start(), end))
    return found


def _checked(name: str, text: str, expected: dict[str, Any]) -> str:
    try:
        is_right = servers_in(CODEXS, text) == expected
    except InputError:
        is_right = False
    if not is_right:
        raise InputError(
            f"The server {name} cannot be changed in {CODEXS} without rewriting the rest. Give "
            "each server a table of its own there, such as [mcp_servers.docs]."
        )
    return text
