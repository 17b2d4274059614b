"""What a host tells the commands that its agent runs. Claude Code names no subagent there."""

import os


def actor_in_environment() -> tuple[str, str] | None:
    """The id that the hooks know this agent by, and a name for when they have not seen it."""
    if thread := os.environ.get("CODEX_THREAD_ID"):
        return thread, "main" if thread == os.environ.get("CODEX_SESSION_ID") else "subagent"
    return None


def session_in_environment() -> str | None:
    """The session that this agent is, or is a subagent of."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID")
