"""A project's own words for an event, from `.coherence/hooks/`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from coherence.hosts.wire import EVENTS
from coherence.lifecycle.installation import command_name
from coherence.model.events import STOPS, Event, Moment
from coherence.model.findings import Finding, Force
from coherence.model.limits import MARKDOWN
from coherence.model.quoting import clean_lines, one_line
from coherence.model.spelling import suggest
from coherence.workspace.bounded import text_within
from coherence.workspace.root import RECORDS_FOLDER

_PLACEHOLDER = re.compile(r"\{\{\s*(session|agent|cli)\s*\}\}", re.IGNORECASE)
_STEMS = {moment: event.lower() for event, moment in EVENTS.items()}  # The same on every host.
_NAMES = [f"{event}.{effect}.md" for event in EVENTS for effect in ("append", "override")]


def with_project_text(event: Event, root: Path, findings: list[Finding]) -> list[Finding]:
    """An override replaces the notes, never a hold, a refusal or news of a weakening."""
    folder = f"{root}/{RECORDS_FOLDER}/hooks"
    if not os.path.isdir(folder):
        return findings
    files = {name.lower(): Path(folder, name) for name in os.listdir(folder)}
    stem = _STEMS[event.moment]
    if override := files.get(f"{stem}.override.md"):
        findings = [f for f in findings if f.force is not Force.NOTE or f.insistent]
        findings += _read(override, event, root)
    if append := files.get(f"{stem}.append.md"):
        findings = [*findings, *_read(append, event, root)]
    if event.moment is Moment.START:
        findings = [*findings, *_misnamed(files)]
    return findings


def _misnamed(files: dict[str, Path]) -> Iterator[Finding]:
    """Its author would otherwise believe that agents hear it."""
    for name in sorted(files.keys() - {"readme.md", *map(str.lower, _NAMES)}):
        if name.endswith((".md", ".txt")) and not name.startswith("."):
            given = one_line(files[name].name)
            hint = suggest(given, _NAMES, "Name it <Event>.append.md or <Event>.override.md.")
            message = f"{RECORDS_FOLDER}/hooks/{given} is never used: it names no event. {hint}"
            yield Finding(message, once=(message,))


def _read(path: Path, event: Event, root: Path) -> list[Finding]:
    try:
        if not path.resolve().is_relative_to(root):
            raise ValueError("it is a link that leaves the project")
        text = text_within(MARKDOWN, path)
    except (OSError, ValueError) as error:
        cause = "save it as UTF-8" if isinstance(error, UnicodeError) else one_line(str(error))
        message = f"{RECORDS_FOLDER}/hooks/{path.name} was not used: {cause}."
        return [Finding(message, once=(message,))]
    values = {"session": event.actor.id, "agent": event.actor.name, "cli": command_name()}
    filled = _PLACEHOLDER.sub(lambda match: values[match[1].lower()], text)
    text = "\n".join(clean_lines(filled)).strip()
    once = (f"own text {crc32(text.encode())}",) if event.moment in STOPS else ()
    return [Finding(text, once=once, essential=True)] if text else []
