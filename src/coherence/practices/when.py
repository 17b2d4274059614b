"""Reads `when:`, as people type it."""

import re
from collections.abc import Callable

from coherence.model.quoting import quoted
from coherence.model.spelling import closest
from coherence.practices.model import Trigger
from coherence.spec.values import bare, project_path, squeezed

FORMS = "`command <words>`, `edit <glob> [adding <text>]` or `explicit`, separated by `|`"
Report = Callable[[str, str], None]

_KINDS = ("command", "edit", "explicit", "defect")
_ADDING = re.compile(r" adding(?: |$)", re.IGNORECASE)
_BAR = re.compile(r"`[^`]*`|(\|)")  # A bar in a code span is text.
_OPERATORS = {"&&", "||", "|", ";", "&"}
_LEADS_A_TRIGGER = re.compile(r"(?:,|;| or| and) (?:(?:command|edit) \S|explicit$)", re.IGNORECASE)


def read_triggers(value: str, report: Report) -> tuple[Trigger, ...]:
    """Those that can be read. A faulty one costs only itself."""
    text = _unwrapped(squeezed(value))
    parts = _BAR.sub(lambda found: "\n" if found[1] else found[0], text).split("\n")
    return tuple(filter(None, (_read(_unwrapped(part.strip()), report) for part in parts)))


def _unwrapped(text: str) -> str:
    span = re.fullmatch(r"`([^`]+)`\.?", text)
    return span[1].strip() if span else text


def _read(text: str, report: Report) -> Trigger | None:
    word, _, rest = text.partition(" ")
    kind = bare(word).lower().removesuffix(":")
    if kind not in _KINDS:
        guess = closest(kind, _KINDS)
        fix = f"Did you mean {quoted(guess)}?" if guess else f"Write {FORMS}."
        report(f"{quoted(text)} is not a trigger." if text else "A trigger is empty.", fix)
    elif _LEADS_A_TRIGGER.search(_ADDING.split(text)[0]):
        report(f"{quoted(text)} runs two triggers together.", "Separate them with `|`.")
    elif (kind == "explicit") == bool(bare(rest)):
        report(f"The trigger {quoted(text)} has the wrong form.", f"Write {FORMS}.")
    elif kind == "command":
        return _command(rest, report)
    elif kind == "edit":
        return _edit(rest, report)
    else:
        return Trigger("defect", (bare(rest),)) if kind == "defect" else Trigger("explicit")
    return None


def _command(text: str, report: Report) -> Trigger | None:
    words = tuple(word.strip("\"'") for word in bare(text).split())
    if not _OPERATORS.isdisjoint(words):
        fix = "Name words of one command, and give each other command a trigger of its own."
        report(f"{quoted(text)} is more than one command, so it would never match.", fix)
        return None
    return Trigger("command", words)


def _edit(text: str, report: Report) -> Trigger | None:
    glob, *adding = _ADDING.split(text, maxsplit=1)
    path = project_path(bare(glob))
    if path is None:
        report(f"{quoted(glob)} leaves the project.", "Give the path from the project root.")
    elif adding == [""]:
        report("Nothing follows `adding`.", "Give the text to look for, or remove the word.")
    else:
        glob = f"{path}/**" if bare(glob).endswith(("/", "\\")) else path
        return Trigger("edit", (glob,), _unwrapped(adding[0]) if adding else "")
    return None
