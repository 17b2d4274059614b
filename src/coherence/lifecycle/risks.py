"""A note on the risky code that a tool call added. Secrets are the guard's to refuse."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from coherence.lifecycle import additions
from coherence.lifecycle.context import Context
from coherence.model.events import Event
from coherence.model.findings import Finding
from coherence.model.quoting import one_line, quoted

if TYPE_CHECKING:
    from coherence.trust.model import Risk

_MOST_RULES, _MOST_PLACES = 5, 3
# Bytes read in one hook, of files that git does not hold as they are.
_ROOM = 300_000


def before_tool(event: Event, context: Context) -> list[Finding]:
    additions.catch_up(context, _reader(context), additions.about_to_change(event, context))
    return []


def after_tool(event: Event, context: Context) -> Iterator[Finding]:
    began, written, *_ = context.outcome
    new = additions.added(context, _reader(context), written, began) if written else []
    new = sorted(new, key=lambda risk: risk.severity != "high")
    rules = list(dict.fromkeys(risk.rule for risk in new))
    for rule in rules[:_MOST_RULES]:
        first, *_ = risks = [risk for risk in new if risk.rule == rule]
        lines = [f"Your change added risky code ({first.severity}, {rule}). {first.title}:"]
        lines += [f"  {one_line(r.file)}:{r.line}: {quoted(r.text)}" for r in risks[:_MOST_PLACES]]
        lines += [f"  and {len(risks) - _MOST_PLACES} more"] if risks[_MOST_PLACES:] else []
        keys = tuple(f"risk {risk.file} {risk.fingerprint}" for risk in risks)
        yield Finding("\n".join([*lines, f"  Next: {first.fix}"]), once=keys)
    if more := rules[_MOST_RULES:]:
        yield Finding(f"And {len(more)} more kinds of risky code: `coherence trust`.")


def _reader(context: Context) -> "additions.Reader[Risk]":
    from coherence.trust.manifests import UnreadableError
    from coherence.trust.model import Risk
    from coherence.trust.scan import LARGEST, has_own_rules, score_text

    config = context.config

    def in_text(path: str, text: bytes) -> list[Risk]:
        with suppress(UnreadableError):  # Half an edit. `coherence trust` names it.
            risks = score_text(path, text, config, keys=False).risks if len(text) <= LARGEST else ()
            return [risk for risk in risks if risk.severity != "low"]
        return []

    def in_file(path: str) -> list[Risk]:
        with suppress(FileNotFoundError), open(context.root / path, "rb") as file:
            return in_text(path, file.read(LARGEST + 1))
        return []

    basis = repr((config.trust, sorted(config.test_folders)))
    return additions.Reader(
        "risks", basis, Risk, has_own_rules, in_file, in_text, lambda r: r.fingerprint, _ROOM
    )
