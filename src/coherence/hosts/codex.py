"""Codex."""

from typing import Any

from msgspec import convert

from coherence.hosts.host import Host
from coherence.hosts.instructions import by_codex, files_of_codex
from coherence.hosts.patch import read_patch
from coherence.hosts.wire import EVENTS, Command, read_shell
from coherence.model.events import Action, OtherTool, Write


def _apply_patch(tool_input: Any, cwd: str) -> Action:
    edits = read_patch(convert(tool_input, Command).command, cwd)
    return Write(edits) if edits else OtherTool("apply_patch")


CODEX = Host(
    name="codex",
    title="Codex",
    events=EVENTS,
    tools={"Bash": read_shell, "apply_patch": _apply_patch},
    settings=".codex/hooks.json",
    user_settings=".codex/hooks.json",
    user_folder_variable="CODEX_HOME",
    uses_login_shell=True,
    after_install="Start Codex here, trust the project, then trust the hooks with /hooks.",
    after_user_install="Start Codex and trust the hooks with /hooks. Until then it skips them.",
    loads_briefing=by_codex,
    instruction_files=files_of_codex,
)
