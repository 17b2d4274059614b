"""Splits a spec's text into its header, sections, bullets and keys. Knows no value's meaning."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from coherence.model.limits import MARKDOWN, TooLargeError
from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.model.spelling import closest, suggest
from coherence.spec.model import Unfilled
from coherence.spec.values import squeezed
from coherence.workspace.bounded import text_within

# Section -> the keys that its bullets take. None: any, because a plugin defines them.
SECTIONS: dict[str, tuple[str, ...] | None] = {
    "trust levels": (),
    "entrances": ("handler", "trust", "guard", "control"),
    "invariants": (
        *("protects", "chokepoint", "from", "over", "via", "because", "crossing"),
        *("entrances", "refuted", "kinds", "checklist", "unless", "peer"),
    ),
    "mirrors": ("mirrors",),
    "folded": (),
    "overrides": None,
}
_RETIRED_SECTIONS = {
    "works when": "Turn each line into a bullet under `## invariants`.",
    "why": "Move each reason to the `because:` of its invariant.",
    "zones": "Declare `## trust levels` in the entry spec, and a `crossing:` on each invariant.",
    "refutations": "Move each one to a `refuted:` line of its invariant.",
    "addresses": "Remove it: an invariant's address is its folder and name.",
    "relies on": "Remove it: reliance is read from the code.",
    "architecture": "Put the gist in the opening paragraph, and the rest in a page of its own.",
}
_HEADER_KEYS = ("owners", "model")
_BOUNDARY = re.compile(
    r"[*`]*+(?:(\S+?\.\w+)`?\s+)?(depends[\s_-]+on|exposes)[*`]*\s*:(?:\*\*(?=\s))?(.*)",
    re.IGNORECASE,
)
_LIST_KEYS = ("chokepoint", "kinds", "entrances")  # Their items may be nested bullets.

_HEADING = re.compile(r"(#+)\s*(.*)")
_BULLET = re.compile(r"([-*](?![-*])|\+(?=\s)|[•\u2013](?=\s)|\d+[.)](?=\s))\s*(.*)")
# Markdown emphasis around a key is allowed. "https://" is not a key.
_KEY = re.compile(r"[*`]{0,2}([A-Za-z][\w-]*)[*`]{0,2}\s*:(?!//)(?:\*\*|`(?=\s))?(.*)")
_BOLD_NAME = re.compile(r"^\*\*([^*:]+)(?::\*\*|\*\*\s*:)")
_KEY_WITHOUT_COLON = re.compile(r"(protects|chokepoint)[ =]+\S+( in \S+)?(?<![.,])", re.IGNORECASE)


@dataclass(slots=True)
class Line:
    """A `key: value` line or a bullet's `name: sentence`, with the lines that continue it."""

    key: str
    number: int
    parts: list[str]

    @property
    def verbatim(self) -> str:
        return " ".join(self.parts).strip()

    @property
    def value(self) -> str:
        return squeezed(self.verbatim)


@dataclass(slots=True)
class Bullet:
    head: Line
    lines: list[Line] = field(default_factory=list)
    previous: "Bullet | None" = None


@dataclass(slots=True)
class Outline:
    """One spec file. The later steps of reading add what they find wrong to it."""

    file: str
    title: str = ""
    header: Bullet = field(default_factory=lambda: Bullet(Line("intent", 1, [])))
    sections: dict[str, list[Bullet]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    unfilled: list[Unfilled] = field(default_factory=list)
    # Each `depends on:` or `exposes:` line, after the file that it names, if it names one.
    boundaries: list[tuple[str, Line]] = field(default_factory=list)
    # Section -> the number of its last line that is not blank.
    section_ends: dict[str, int] = field(default_factory=dict)

    @property
    def folder(self) -> str:
        return self.file.rpartition("/")[0] or "."

    def bullets(self, section: str) -> list[Bullet]:
        return self.sections.get(section, [])

    def report(self, line: int, message: str, fix: str) -> None:
        self.problems.append(Problem(self.file, line, message, fix))


def read_outline(file: str, text: str) -> Outline:
    return Reader(Outline(file)).read(text)


def load_outline(
    root: Path, file: str, read: Callable[[str, str], Outline] = read_outline
) -> Outline | None:
    """None if the file was deleted, and git still lists it."""
    try:
        text = text_within(MARKDOWN, root / file, "replace")
    except OSError as error:
        outline = Outline(file)
        fix = "Split it." if isinstance(error, TooLargeError) else "Make it a readable file."
        outline.report(1, f"Cannot be read: {error.strerror}.", fix)
        return outline if os.path.lexists(root / file) else None
    # UTF-16 is full of NULs, and every line of it would be a problem of its own.
    outline = Outline(file) if "\0" in text else read(file, text)
    if (at := max(text.find("\0"), text.find("\ufffd"))) >= 0:
        outline.report(text.count("\n", 0, at) + 1, "This is not UTF-8.", "Save it as UTF-8.")
    return outline


class Reader:
    """Reads a spec. Other files of bullets subclass it."""

    sections = SECTIONS
    wrapping: tuple[str, ...] = ("invariants", "overrides")

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._number = 0
        self._section: str | None = None  # None in the header.
        self._bullet: Bullet | None = None
        self._fence = ""
        self._intent_is_open = False
        self._prose_line = -1

    def read(self, text: str) -> Outline:
        for number, line in enumerate(text.split("\n"), 1):
            self._take(number, line)
        return self._finish()

    def _take(self, number: int, line: str) -> None:
        self._number, text = number, line.strip()
        if self._fence:
            self._fence = "" if text.startswith(self._fence) else self._fence
        elif not text:
            self._intent_is_open = False
        elif text.startswith(("```", "~~~")):
            self._fence = text[:3]
            self._report("A fenced block is not read, nor is anything in it.", "Remove the block.")
        elif (heading := _HEADING.fullmatch(text)) and not self._wraps(line, heading):
            self._take_heading(len(heading[1]), squeezed(heading[2].rstrip("#")))
        elif self._section is None:
            self._take_header_line(text)
        elif self._section in self.sections:
            self._take_section_line(self._section, text, indented=line[0].isspace())
        if text and self._section:
            self._outline.section_ends[self._section] = number

    def _finish(self) -> Outline:
        if not self._outline.title:
            self._outline.report(1, "The spec has no title.", "Begin it with `# <Name>`.")
        if not self._outline.header.head.parts:
            fix = "Under the title, say in one paragraph what the component is for."
            self._outline.report(1, "The spec has no intent paragraph.", fix)
        return self._outline

    def _report(self, message: str, fix: str) -> None:
        self._outline.report(self._number, message, fix)

    def _wraps(self, line: str, heading: re.Match[str]) -> bool:
        """A wrapped value may well go on with "#1234"."""
        return line[0].isspace() and self._bullet is not None and len(heading[1]) == 1

    def _take_heading(self, depth: int, name: str) -> None:
        section = name.lower().rstrip(":")
        if depth == 1 and not self._outline.title and self._section is None:
            self._outline.title = name
        elif depth == 2:
            self._open_section(section)
        elif section in SECTIONS:
            self._report(f"{quoted(name)} is at the wrong level.", f"Write `## {section}`.")
            self._open_section(section)
        else:
            fix = "Remove it: a spec has one `#` title, and `##` sections."
            self._report(f"Unexpected heading {quoted(name)}.", fix)

    def _open_section(self, name: str) -> None:
        if name in _RETIRED_SECTIONS:
            self._report(f"The section {quoted(name)} is retired.", _RETIRED_SECTIONS[name])
        elif name not in SECTIONS:
            self._report(f"Unknown section {quoted(name)}.", suggest(name, SECTIONS))
            name = closest(name, SECTIONS) or name  # A typo must not switch its rules off.
        self._section, self._bullet = name, None
        self._outline.sections.setdefault(name, [])

    def _take_header_line(self, text: str) -> None:
        header, key = self._outline.header, _KEY.fullmatch(text)
        last = self._outline.boundaries[-1][1] if self._outline.boundaries else None
        if key and key[1].lower() in _HEADER_KEYS:
            header.lines.append(Line(key[1].lower(), self._number, [key[2]]))
        elif bound := _BOUNDARY.fullmatch(text):
            name = "exposes" if bound[2].lower() == "exposes" else "depends on"
            self._outline.boundaries.append((bound[1] or "", Line(name, self._number, [bound[3]])))
        elif last and _goes_on(last, self._number):
            last.parts.append(text)
        elif _is_a_misspelled_boundary(text):
            self._report("This key is misspelled.", "Write `depends on:` or `exposes:`.")
        elif text.startswith(("- ", "* ")):
            self._report("This bullet is in no section.", "Put `## invariants` above it.")
            self._open_section("invariants")
            self._take_section_line("invariants", text, indented=False)
        elif not header.head.parts:
            header.head = Line("intent", self._number, [text])
            self._intent_is_open = True
        elif self._intent_is_open:
            header.head.parts.append(text)
        else:
            self._report_prose("Keep one paragraph under the title, and move the rest elsewhere.")

    def _take_section_line(self, section: str, text: str, indented: bool) -> None:
        marked = _BULLET.fullmatch(text)
        key = _KEY.fullmatch(marked[2] if marked and indented else text)
        known = self.sections[section] or ()
        if self._bullet and key and _is_key(key[1], known, plain=indented and not marked):
            if not indented:
                self._report(f"The key {quoted(key[1])} is not indented.", "Indent it two spaces.")
            self._bullet.lines.append(Line(key[1].lower(), self._number, [key[2]]))
        elif marked and (not indented or ":" in text or not self._bullet):
            if indented or marked[1] not in "-*":
                self._report("This bullet is marked wrongly.", "Begin it with `- ` in column one.")
            self._open_bullet(section, marked[2])
        elif self._bullet and indented and section in self.wrapping:
            self._continue(self._bullet, text)
        else:
            self._report_prose(
                "Write `- name: sentence`, then indented `key: value` lines. "
                "Only invariants may wrap, on indented lines."
            )

    def _open_bullet(self, section: str, text: str) -> None:
        name, _, sentence = _BOLD_NAME.sub(r"\1:", text).partition(":")
        head = Line(squeezed(name), self._number, [sentence])
        self._bullet = Bullet(head, previous=self._bullet)
        self._outline.sections[section].append(self._bullet)

    def _continue(self, bullet: Bullet, text: str) -> None:
        if key := _KEY_WITHOUT_COLON.fullmatch(squeezed(text)):
            self._report(f"{quoted(key[1])} has no colon.", f"Write `{key[1].lower()}: <value>`.")
            return
        line, item = bullet.lines[-1] if bullet.lines else bullet.head, _BULLET.fullmatch(text)
        if item and bullet.lines and line.key in _LIST_KEYS:
            text = f", {item[2]}"
        line.parts.append(text)

    def _report_prose(self, fix: str) -> None:
        if self._prose_line != self._number - 1:  # Once per paragraph.
            self._report("This text is not part of the spec's grammar.", fix)
        self._prose_line = self._number


def _goes_on(line: Line, number: int) -> bool:
    return line.number + len(line.parts) == number and line.parts[-1].endswith(",")


def _is_key(word: str, known: tuple[str, ...], plain: bool) -> bool:
    """`plain`: the line is indented and unmarked, so it is a key unless it reads as a sentence."""
    if word.lower() in known:
        return True
    return plain and (word.islower() or closest(word, known) is not None)


def _is_a_misspelled_boundary(text: str) -> bool:
    """A sentence that only speaks of `depends on:` has that colon within its backticks."""
    key, colon, rest = text.partition(":")
    is_mention = "`" in key[1:] and key.count("`") % 2 == 1 and "`" in rest
    return bool(colon and not is_mention and closest(key.lower(), ("depends on", "exposes")))
