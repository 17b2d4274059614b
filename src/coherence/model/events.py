"""What an agent did, in words that belong to no host."""

from collections.abc import Callable
from enum import StrEnum

from msgspec import Struct


class Moment(StrEnum):
    START = "start"
    SUBAGENT_START = "subagent start"
    PROMPT = "prompt"
    BEFORE_TOOL = "before tool"
    AFTER_TOOL = "after tool"  # Also after a tool that failed: it may have written first.
    STOP = "stop"
    SUBAGENT_STOP = "subagent stop"


STARTS = (Moment.START, Moment.SUBAGENT_START)
STOPS = (Moment.STOP, Moment.SUBAGENT_STOP)
DOCTOR_SESSION = "coherence-doctor"  # It only tries the hooks.


class Actor(Struct, frozen=True):
    session: str
    subagent: str | None = None
    name: str = "main"

    @property
    def id(self) -> str:
        """The session that this actor's records carry: a subagent has its own."""
        return self.subagent or self.session


class FileEdit(Struct, frozen=True):
    path: str  # Absolute.
    # From the present text ("" if absent) to the proposed one. None: no text would result,
    # because the edit deletes the file or does not apply.
    propose: Callable[[str], str | None]
    moved_from: str | None = None  # Absolute; the file whose text `propose` takes.
    replaces: bool = False  # It keeps nothing of the present text.


class Read(Struct, frozen=True):
    path: str  # Absolute.
    whole: bool = True  # It asks for no range of lines.
    lines: range | None = None  # The range that it does ask for, counted from 0.


class Write(Struct, frozen=True):
    edits: tuple[FileEdit, ...]


class Shell(Struct, frozen=True):
    command: str


class OtherTool(Struct, frozen=True):
    """A tool whose effects are unknown, such as an MCP server's."""

    name: str
    paths: tuple[str, ...] = ()  # Absolute: what its input calls a path or a file.
    unread: str = ""  # Why its input was not read, if it was not.


Action = Read | Write | Shell | OtherTool


class Event(Struct, frozen=True):
    moment: Moment
    name: str  # The host's own name for the event.
    actor: Actor
    cwd: str
    action: Action | None = None
    call: str = ""  # Pairs the events before and after one tool call.
    already_held: bool = False  # The host says that this stop follows a held one.
    lost_context: bool = False  # This start follows a compaction or a cleared conversation.
    host: str = ""  # Its name.
    hears_late: bool = False  # The host passes on a note only after a tool, not before it.
    output: str | None = None  # What a finished read or shell call showed, if the host says.
    task: str = ""  # The id of the `coherence task` that started this agent.
    is_bare: bool = False  # That task gives the agent no memory, or has given it already.
    began_in: str = ""  # After a shell call, whose own `cd` Claude Code has followed in `cwd`.
    variables: tuple[tuple[str, str], ...] = ()  # At a start, those that the client passes on.

    @property
    def command_cwd(self) -> str:
        """The folder that a shell command is to be read from."""
        return self.began_in or self.cwd
