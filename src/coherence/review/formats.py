"""A review as text, Markdown and GitHub annotations. In each, project text stays text."""

import posixpath
import re
from collections.abc import Iterator

from coherence.journal.runs import Verdict
from coherence.model.markdown import inline, span
from coherence.model.quoting import one_line, quoted, visible
from coherence.review.model import Item, Review

_MOST_IN_MARKDOWN = 50  # Items of one section. GitHub refuses a comment that is too long.


def summary(review: Review) -> str:
    counts = ", ".join(f"{s.title.lower()}: {len(s.items)}" for s in review.filled)
    base = quoted(review.base) + (f" at {review.commit[:12]}" if review.commit else "")
    # "Not run against main" would say that nothing was compared.
    verdict = "incomplete" if review.verdict is Verdict.NOT_RUN else review.verdict.value
    return f"{verdict} against {base} ({counts or 'nothing to report'})"


def as_text(review: Review) -> Iterator[str]:
    for section in review.filled:
        yield section.title
        for item in section.items:
            yield f"- {_place(item)}: {item.message}" if item.file else f"- {item.message}"
            yield from (f"    {note}" for note in item.notes)
        yield ""
    yield summary(review)


def as_markdown(review: Review) -> Iterator[str]:
    yield from ("## Coherence", "", inline(summary(review)))
    for section in review.filled:
        yield from ("", f"### {section.title}", "")
        for item in section.items[:_MOST_IN_MARKDOWN]:
            yield "- " + (f"{span(_place(item))}: " if item.file else "") + inline(item.message)
            yield from (f"  - {inline(note)}" for note in item.notes)
        if (more := len(section.items) - _MOST_IN_MARKDOWN) > 0:
            yield f"- and {more} more, which `coherence diff` lists"


def as_annotations(review: Review) -> Iterator[str]:
    for section in review.filled:
        for item in section.items:
            level = "error" if item.fails else "warning" if section.is_alert else "notice"
            fields = {"title": f"Coherence: {section.title.lower()}"}
            lines = [item.message, *item.notes]
            if item.file and section.is_alert:
                fields |= {"file": from_top(review, item.file), "line": str(item.line or 1)}
            elif item.file:
                lines[0] = f"{_place(item)}: {item.message}"
            named = ",".join(f"{name}={_escaped(text, ':,')}" for name, text in fields.items())
            yield f"::{level} {named}::" + _escaped("\n".join(lines))
    yield f"::notice title=Coherence::{_escaped(summary(review))}"


def from_top(review: Review, file: str) -> str:
    return posixpath.normpath(f"{review.folder}/{file}")


def _place(item: Item) -> str:
    return one_line(item.file or "") + (f":{item.line}" if item.line else "")


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%\n{also}]", lambda found: f"%{ord(found[0]):02X}", visible(text))
