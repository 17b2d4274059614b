"""The kinds of record. Kinds and fields that are not named here are skipped, never refused."""

import hashlib
import re
from contextlib import suppress
from typing import ClassVar, TypeVar, get_args

import msgspec
from msgspec import Struct, field

PERSON = "person"  # The session and agent of what a person records at a terminal.
# Of a decision that holds JSON.
BASELINE_OPENING = re.compile(r"([a-z]+ baseline|lexicon review|lexicon apply lp-\w+) \{")


class Record(
    Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind", rename="camel"
):
    prefix: ClassVar[str]
    glyph: ClassVar[str]
    named_by: ClassVar[tuple[str, ...]] = ("of", "because")  # The fields that its id hashes.

    id: str
    at: str
    session: str
    agent: str
    # A plain default is left out of the JSON. One from a lambda is written, as the format asks.
    commit: str | None = field(default_factory=lambda: None)
    dirty: bool = field(default_factory=lambda: False)
    work: str | None = None
    binding: str | None = None
    cites: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        return kind_name(type(self))


class Answer(Record, frozen=True, kw_only=True):
    """Says what became of the record `of`."""

    of: str


class Classification(Struct, frozen=True, omit_defaults=True):
    of: str
    class_: str | None = field(default=None, name="class")
    introduced: str | None = None
    caught: str | None = None


class Decision(Record, frozen=True, kw_only=True, tag="decision"):
    prefix, glyph, named_by = "d", "◆", ("chose",)
    chose: str
    # Empty: unexamined. The string "none": nothing was rejected.
    over: tuple[str, ...] | str = field(default_factory=lambda: ())
    because: str
    human: str | None = None
    about: tuple[str, ...] = ()  # Root-relative paths and globs.
    classifies: Classification | None = None


class Retraction(Answer, frozen=True, kw_only=True, tag="retraction"):
    prefix, glyph = "rt", "↩"
    because: str


class Conjecture(Record, frozen=True, kw_only=True, tag="conjecture"):
    prefix, glyph, named_by = "c", "?", ("observation",)
    observation: str
    could_be: tuple[str, ...] = field(default_factory=lambda: ())
    discriminated_by: str


class Resolution(Answer, frozen=True, kw_only=True, tag="resolution"):
    prefix, glyph = "rs", "✓"
    because: str
    as_: str | None = field(default=None, name="as")
    guard: str | None = None
    decision: str | None = None
    class_: str | None = field(default=None, name="class")
    introduced: str | None = None
    caught: str | None = None


class Dismissal(Answer, frozen=True, kw_only=True, tag="dismissal"):
    prefix, glyph = "dm", "∅"
    because: str


class Defect(Record, frozen=True, kw_only=True, tag="defect"):
    prefix, glyph, named_by = "df", "✗", ("what",)
    what: str
    evidence: str
    files: tuple[str, ...] = field(default_factory=lambda: ())
    class_: str | None = field(default=None, name="class")
    introduced: str | None = None
    caught: str | None = None
    component: str | None = None


class ExperimentStep(Struct, frozen=True):
    id: str
    text: str


class Experiment(Record, frozen=True, kw_only=True, tag="experiment"):
    prefix, glyph, named_by = "x", "△", ("expectation",)
    expectation: str
    context: tuple[str, ...] = field(default_factory=lambda: ())
    actions: tuple[ExperimentStep, ...] = field(default_factory=lambda: ())
    criteria: tuple[ExperimentStep, ...] = field(default_factory=lambda: ())


class Close(Answer, frozen=True, kw_only=True, tag="close"):
    prefix, glyph, named_by = "xc", "▲", ("of",)
    results: dict[str, str]  # By step id: pass, fail or unknown.
    outcome: str


class Unable(Record, frozen=True, kw_only=True, tag="unable"):
    prefix, glyph, named_by = "u", "⊘", ("what",)
    what: str
    because: str


class Escalation(Record, frozen=True, kw_only=True, tag="escalation"):
    prefix, glyph, named_by = "e", "!", ("what",)
    what: str
    because: str
    human: str | None = None


class Acknowledgement(Answer, frozen=True, kw_only=True, tag="acknowledgement"):
    prefix, glyph = "ak", "✔"
    because: str
    human: str | None = None


class Approval(Record, frozen=True, kw_only=True, tag="approval"):
    prefix, glyph, named_by = "ap", "☑", ("what", "weakening")
    weakening: str  # Its id.
    what: str
    subject: str | None = None  # The address of the rule, or the setting.
    because: str | None = None


class Lesson(Record, frozen=True, kw_only=True, tag="lesson"):
    prefix, glyph, named_by = "ls", "✎", ("text",)
    text: str
    about: tuple[str, ...] = ()  # Root-relative paths and globs. None: the whole project.


class EnactedStep(Struct, frozen=True, omit_defaults=True):
    text: str
    leaves: str | None = None


class StepResult(Struct, frozen=True, omit_defaults=True):
    result: str  # done, deviated or skipped.
    evidence: str | None = None
    because: str | None = None


class Enactment(Record, frozen=True, kw_only=True, tag="enactment"):
    prefix, glyph, named_by = "en", "▸", ("practice", "version", "results")
    practice: str
    version: str
    trigger: str
    steps: tuple[EnactedStep, ...] = field(default_factory=lambda: ())
    pitfalls: tuple[str, ...] = field(default_factory=lambda: ())
    results: dict[str, StepResult]  # By step number, from "1".


class WorkOrder(Record, frozen=True, kw_only=True, tag="order"):
    prefix, glyph, named_by = "w", "□", ("objective",)
    objective: str
    success: str
    boundary: str
    owner: str  # A session.


class Move(Answer, frozen=True, kw_only=True, tag="move"):
    prefix, glyph, named_by = "wm", "→", ("of", "state", "because")
    state: str
    because: str


class Reassignment(Answer, frozen=True, kw_only=True, tag="owner"):
    prefix, glyph, named_by = "wo", "⇄", ("of", "owner", "because")
    owner: str
    because: str


class Completion(Answer, frozen=True, kw_only=True, tag="completion"):
    prefix, glyph = "wc", "■"
    state: str = field(default_factory=lambda: "completed")
    because: str


WorkRecord = WorkOrder | Move | Reassignment | Completion
AnyRecord = (
    Decision
    | Retraction
    | Conjecture
    | Resolution
    | Dismissal
    | Defect
    | Experiment
    | Close
    | Unable
    | Escalation
    | Acknowledgement
    | Approval
    | Lesson
    | Enactment
    | WorkRecord
)
Kind = TypeVar("Kind", bound=Record)


def kind_name(kind: type[Record]) -> str:
    return str(kind.__struct_config__.tag)


KINDS: dict[str, type[Record]] = {kind_name(kind): kind for kind in get_args(AnyRecord)}
JOURNAL_KINDS = tuple(name for name, kind in KINDS.items() if not issubclass(kind, WorkRecord))
DECODER: msgspec.json.Decoder[Record] = msgspec.json.Decoder(AnyRecord)


def record_id(record: Record) -> str:
    parts = (getattr(record, name) for name in record.named_by)
    texts = (p if isinstance(p, str) else msgspec.json.encode(p).decode() for p in parts)
    text = "\n".join((record.session, record.at, *texts))
    return f"{record.prefix}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def subject(record: Record) -> str:
    """What the record is about. It is project text: quote it before showing it."""
    match record:
        case Decision() if opening := BASELINE_OPENING.match(record.chose):
            return f"{_lexicon_change(record.chose) or opening[1]}: {record.because}"
        case Close():
            return f"{record.of}: {record.outcome}"
        case Move() | Completion():
            return f"{record.of} {record.state}: {record.because}"
        case Reassignment():
            return f"{record.of} to {record.owner}: {record.because}"
        case Retraction() | Resolution() | Dismissal() | Acknowledgement():
            return f"{record.of}: {record.because}"
    return str(getattr(record, record.named_by[0]))


def _lexicon_change(chose: str) -> str:
    """As it was proposed, because a proposal's id tells a reader nothing."""
    with suppress(msgspec.DecodeError, LookupError, TypeError):
        change = msgspec.json.decode(chose[chose.index("{") :])["change"]
        value = f' "{change["value"]}" for' if "value" in change else ""
        if change["action"] == "rename":
            return f'lexicon rename "{change["name"]}" to "{change["value"]}"'
        return f'lexicon {change["action"]}{value} "{change["name"]}"'
    return ""


def references(record: Record) -> tuple[str, ...]:
    """The ids that a record cites, answers or is bound to."""
    named = [getattr(record, "of", None), getattr(record, "decision", None), record.work]
    if isinstance(record, Decision) and record.classifies:
        named.append(record.classifies.of)
    return tuple(dict.fromkeys(filter(None, (*named, *record.cites))))


def texts(value: object) -> list[str]:
    """Every string in a record or a part of one."""
    if isinstance(value, Struct):
        value = msgspec.structs.astuple(value)
    elif isinstance(value, dict):
        value = tuple(value.values())
    if isinstance(value, tuple | list):
        return [text for part in value for text in texts(part)]
    return [value] if isinstance(value, str) else []
