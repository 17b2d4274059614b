"""Records, as a terminal shows them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import click
import msgspec

from coherence.cli.common import print_json
from coherence.journal.baselines import baseline_topic
from coherence.journal.index import Index
from coherence.journal.records import Answer, Record, subject
from coherence.model.quoting import one_line, with_texts
from coherence.model.secrets import mask

_IN_HEADING = {"kind", "id", "at", "session", "agent", "commit", "dirty", "binding"}
_LONGEST = 20_000


def brief(record: Record, fate: str = "") -> str:
    line = f"{record.glyph} {one_line(record.id)} {one_line(record.agent, 40)}: "
    return line + one_line(subject(record), 120) + (f" ({fate})" if fate else "")


def whole(record: Record, fate: str = "", is_alone: bool = False) -> Iterator[str]:
    """Among others, a decision that holds JSON is shown without it."""
    commit = f"{record.commit or 'no commit'}{', dirty' if record.dirty else ''}"
    stamp = f"{record.id} {record.kind}  {record.at}  {record.agent} in {record.session}  {commit}"
    yield f"{record.glyph} {one_line(stamp, 600)}" + (f"  ({fate})" if fate else "")
    fields = msgspec.json.decode(msgspec.json.encode(record))
    if baseline_topic(record) and not is_alone:
        fields["chose"] = subject(record).removesuffix(f": {fields['because']}")
    for name in sorted(fields, key=lambda name: name in ("cites", "work")):
        if name not in _IN_HEADING:
            for text in _lines(fields[name]):
                yield f"    {name}: {one_line(text, _LONGEST)}"


def _lines(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{key} {_flat(part)}" for key, part in value.items()]
    return list(map(_flat, value if isinstance(value, list) else [value]))


def _flat(value: Any) -> str:
    return ": ".join(map(str, value.values())) if isinstance(value, dict) else str(value)


def fates(index: Index, records: Sequence[Record]) -> dict[str, str]:
    """What became of each record that has been answered, as in "retraction rt-0a1b2c3d"."""
    answers = index.answers_to([record.id for record in records])
    return {a.of: f"{a.kind} {one_line(a.id)}" for a in answers if isinstance(a, Answer)}


def listed(index: Index, records: Sequence[Record], subjects: bool) -> Iterator[str]:
    fate = fates(index, records)
    for record in records:
        if subjects:
            yield brief(record, fate.get(record.id, ""))
        else:
            yield from whole(record, fate.get(record.id, ""), is_alone=len(records) == 1)


def show(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        click.echo(text)


def show_json(value: object) -> None:
    """A record that was written by other means may hold a secret."""
    print_json(with_texts(value, mask))
