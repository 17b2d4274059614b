"""Aider. It has no hooks, so `aider_session` makes events of its start and of its lint command."""

from typing import Any

from msgspec import convert

from coherence.hosts.aider_config import FILES, FOLDER, AiderConfig
from coherence.hosts.host import Host
from coherence.hosts.wire import absolute
from coherence.model.events import Action, FileEdit, Moment, Write


def _edited(tool_input: Any, cwd: str) -> Action:
    """The edits are already made, so none proposes a text."""
    paths = convert(tool_input, list[str])
    return Write(tuple(FileEdit(absolute(path, cwd), lambda _: None) for path in paths))


AIDER = Host(
    name="aider",
    title="Aider",
    events={"SessionStart": Moment.START, "PostToolUse": Moment.AFTER_TOOL, "Stop": Moment.STOP},
    tools={"edit": _edited},
    settings=".aider.conf.yml",
    settings_form=AiderConfig,
    companions=FILES,
    signs=(".aider.conf.yml", ".aider.chat.history.md", ".aiderignore"),
    settings_reach_subfolders=False,
    when_missing='[ "$COHERENCE_AIDER" ]&&echo "Coherence is not installed, so nothing lints '
    'this edit. Install coherence-kit.";exit 0',
    after_install=f"Commit {FOLDER}/ with it. Start Aider at the top of the repository.",
)
