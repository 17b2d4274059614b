"""What Coherence must know about an agent host."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from coherence.hosts import instructions, wire
from coherence.model.events import Event, Moment
from coherence.model.findings import Reply

if TYPE_CHECKING:
    from coherence.hosts.hook_file import HookFile


class Host(Struct, frozen=True, kw_only=True):
    """A host that speaks the hook format in `wire`. One that differs overrides the methods."""

    name: str
    title: str
    events: Mapping[str, Moment]  # By the host's own names.
    tools: Mapping[str, wire.ToolReader]
    settings: str  # The file that a team commits, relative to the top of the worktree.
    settings_form: "type[HookFile] | None" = None  # Where they are unlike Claude Code's.
    companions: tuple[str, ...] = ()  # Further files that belong to `settings`.
    signs: tuple[str, ...] = ()  # Files that show it is in use, where those are not its folder.
    local_settings: str | None = None  # The file for one person, where the host has one.
    user_settings: str | None = None  # The file for every project, relative to the home folder.
    user_folder_variable: str = ""  # Moves the folder that holds it.
    settings_reach_subfolders: bool = True  # Whether `settings` loads when started below the top.
    start_folder: str = "$PWD"  # A shell word for the folder that the host was started in.
    uses_login_shell: bool = False  # Whether hooks run in the user's shell, which may be fish.
    # It pastes the values of variables into a command, and refuses the tool if the command fails.
    rewrites_commands: bool = False
    when_missing: str = ""  # What the command does without Coherence, if no event is on its input.
    holds_stops: bool = True
    after_install: str = ""  # What a person must still do before the hooks run.
    after_user_install: str = ""
    # Whether it gives an AGENTS.md to the model itself, in a folder and for a kind of agent.
    loads_briefing: Callable[[Path, Path, str], bool] = instructions.never
    # The files that it gives to the model at a start, in a folder and for a kind of agent.
    instruction_files: Callable[[Path, str], list[Path]] = instructions.no_files
    subagents_inherit_instructions: bool = False  # They get the text that their parent was given.

    def read(self, payload: bytes) -> Event | None:
        """None for an event that Coherence does not handle."""
        return wire.read_event(payload, self.name, self.events, self.tools)

    def write(self, event: Event, reply: Reply) -> bytes:
        """The hook's standard output. It goes with exit status 0."""
        return wire.write_reply(event, reply)
