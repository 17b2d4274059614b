"""Finds the entries for `coherence mcp` in clients' settings, whoever added them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from coherence.adoption.ui import servers
from coherence.hosts.registry import HOSTS
from coherence.hosts.splice import Address, JsonText
from coherence.hosts.user_level import user_folder
from coherence.model.problems import InputError

PROJECT_FILES = (
    *(".mcp.json", ".gemini/settings.json", ".codex/config.toml"),
    *("opencode.json", "opencode.jsonc", ".cursor/mcp.json", ".vscode/mcp.json"),
)
_TABLES = ("mcpServers", "mcp", "servers")
_PROGRAM = re.compile(r"coherence(-kit)?([@=].*)?")


def claudes_own_file() -> Path:
    """It holds the user's servers, and under `projects` those added for one folder."""
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")


def user_files() -> list[Path]:
    opencode = platformdirs.unix.Unix("opencode").user_config_path
    return [
        claudes_own_file(),
        user_folder(HOSTS["gemini"]) / "settings.json",
        user_folder(HOSTS["codex"]) / "config.toml",
        *(opencode / name for name in ("opencode.json", "opencode.jsonc")),
        Path.home() / ".cursor/mcp.json",
    ]


def without_entries(path: Path, within: Address = ()) -> bytes | None:
    """The file without ours: None if it has none, and empty if it had nothing else."""
    content = path.read_bytes() if path.is_file() else b""
    if not (b"coherence" in content and b"mcp" in content):
        return None
    try:
        text = content.decode()
        left = _from_toml(text) if path.suffix == ".toml" else _from_json(text, within)
    except (ValueError, RecursionError, InputError) as error:
        message = f"{path} was left as it is. Take out Coherence's MCP server by hand. ({error})"
        raise InputError(message) from error
    return None if left == text else left.encode()


def _ours(settings: Any) -> Iterator[tuple[str, str]]:
    for table in _TABLES:
        listed = settings.get(table) if isinstance(settings, dict) else None
        for name, entry in listed.items() if isinstance(listed, dict) else ():
            if isinstance(entry, dict) and _runs_us(entry):
                yield table, name


def _runs_us(entry: dict[str, Any]) -> bool:
    """By its command. Another program's server may well be named `coherence`."""
    if servers.is_ours(entry):
        return True
    parts = (entry.get("command"), entry.get("args"))
    words = [str(word) for p in parts for word in (p if isinstance(p, list) else [p])]
    if os.path.basename(words[0]) in ("npx", "bunx", "node") or "mcp" not in words[1:]:
        return False
    return bool(_PROGRAM.fullmatch(os.path.basename(words[words.index("mcp", 1) - 1])))


def _from_json(text: str, within: Address) -> str:
    document = JsonText(text)
    with suppress(KeyError):
        while found := next(_ours(document.value(within)), None):
            document.remove((*within, *found))
            if not within and not document.value(found[:1]):
                document.remove(found[:1])
    is_empty = document.text != text and re.fullmatch(r"\ufeff?\s*\{\s*\}\s*", document.text)
    return "" if is_empty else document.text


def _from_toml(text: str) -> str:
    for name, entry in servers.servers_in(servers.CODEXS, text).items():
        if isinstance(entry, dict) and _runs_us(entry):
            text = servers.without_codex_server(name, text)
    return text
