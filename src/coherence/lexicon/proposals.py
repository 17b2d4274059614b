"""A change to the lexicon is previewed, then applied together with the decision for it."""

import hashlib
import json
import re
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from coherence.hosts.splice import JsonText
from coherence.journal.folder import prepare_records_folder
from coherence.journal.records import Decision
from coherence.journal.refusals import check_texts, refusal
from coherence.journal.writer import Writer
from coherence.lexicon.amendments import Change, amended, needs_a_person
from coherence.lexicon.finder import Hit
from coherence.lexicon.load import parse_lexicon, require_sound
from coherence.lexicon.model import enforceable
from coherence.lexicon.vocabulary import Vocabulary
from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.workspace.atomic import replace_file
from coherence.workspace.root import RECORDS_FOLDER

# In the project, though ignored by git, because a sandboxed agent can write nowhere else.
_FOLDER = f"{RECORDS_FOLDER}/lexicon"
_UNDER_WAY = "applying.json"


class Proposal(Struct, frozen=True):
    id: str
    change: Change
    before: str  # A digest of the file.
    after: str  # Its whole text.
    needs_a_person: bool


class Preview(Struct, frozen=True):
    proposal: Proposal
    added: list[Hit]
    cleared: int
    is_enforced: bool


class _Intent(Struct, frozen=True):
    proposal: Proposal
    because: str
    over: tuple[str, ...]
    human: str | None


def propose(vocabulary: Vocabulary, change: Change) -> Preview:
    known = require_sound(vocabulary.lexicon)
    check_texts({k: v for k, v in msgspec.structs.asdict(change).items() if v})
    raw = _content(vocabulary)
    document = json.loads(raw.decode("utf-8-sig").strip() or "{}")
    if (changed := amended(document, change)) == document:
        raise InputError("That changes nothing. Give a definition, --entry or --drop.")
    after = _laid_out_like(raw, changed)
    lexicon = require_sound(parse_lexicon(vocabulary.root, vocabulary.config, after))
    id = f"lp-{_digest(raw + after.encode())[:8]}"
    proposal = Proposal(id, change, _digest(raw), after, needs_a_person(document, change))
    prepare_records_folder(vocabulary.root)
    replace_file(vocabulary.root / _FOLDER / f"{id}.json", msgspec.json.encode(proposal))
    old = set(vocabulary.scan().hits)
    new = vocabulary.scan(lexicon=lexicon).hits if lexicon.basis != known.basis else old
    names = [name for name, _ in enforceable(change.value)]
    is_enforced = change.action != "reject" or any(name in lexicon.bans for name in names)
    return Preview(proposal, sorted(set(new) - old), len(old - set(new)), is_enforced)


def apply(
    vocabulary: Vocabulary,
    writer: Writer,
    id: str,
    because: str,
    over: tuple[str, ...],
    human: str | None,
) -> Decision:
    folder = vocabulary.root / _FOLDER
    if (folder / _UNDER_WAY).exists():
        raise refusal("An earlier apply was interrupted. Run `coherence lexicon recover`.")
    if not re.fullmatch(r"lp-[0-9a-f]{8}", id) or not (folder / f"{id}.json").exists():
        raise refusal(f"No proposal is {quoted(id)}. Make one with `coherence lexicon propose`.")
    proposal = msgspec.json.decode((folder / f"{id}.json").read_bytes(), type=Proposal)
    if _digest(_content(vocabulary)) != proposal.before:
        raise refusal("The lexicon has changed since that proposal. Propose it again.")
    if proposal.needs_a_person and not human:
        raise refusal(
            "That change is a person's to make. Ask one, and give their words with --human."
        )
    check_texts({"because": because, "over": over, "human": human})
    writer.binding()  # A wrong --work is refused before anything is written.
    intent = _Intent(proposal, because, over, human)
    replace_file(folder / _UNDER_WAY, msgspec.json.encode(intent))
    return _finish(vocabulary, writer, intent)


def recover(vocabulary: Vocabulary, writer: Writer) -> Decision | None:
    """None if no apply was interrupted."""
    path = vocabulary.root / _FOLDER / _UNDER_WAY
    if not path.exists():
        return None
    intent = msgspec.json.decode(path.read_bytes(), type=_Intent)
    content = _content(vocabulary)
    if _digest(content) != intent.proposal.before and content != intent.proposal.after.encode():
        path.unlink()
        raise refusal(
            f"The lexicon was edited after {intent.proposal.id} was interrupted, and is left as "
            "it is. If the change is missing, propose it again."
        )
    return _finish(vocabulary, writer, intent)


def _finish(vocabulary: Vocabulary, writer: Writer, intent: _Intent) -> Decision:
    """Each step can be taken twice."""
    proposal, folder = intent.proposal, vocabulary.root / _FOLDER
    replace_file(_path(vocabulary), proposal.after.encode())
    topic = f"lexicon apply {proposal.id}"
    said = msgspec.json.encode({"change": proposal.change, "human": intent.human}).decode()
    since = (folder / _UNDER_WAY).stat().st_mtime - 1
    made = [r for r in vocabulary.journal.answers(topic) if _seconds(r.at) >= since]
    over = "none" if intent.over == ("none",) else intent.over
    record = next((r for r in made if isinstance(r, Decision)), None) or writer.write(
        Decision, chose=f"{topic} {said}", over=over, because=intent.because, human=intent.human
    )
    (folder / f"{proposal.id}.json").unlink(missing_ok=True)
    (folder / _UNDER_WAY).unlink()
    return record


def _seconds(at: str) -> float:
    return datetime.fromisoformat(at).timestamp()


def _path(vocabulary: Vocabulary) -> Path:
    return vocabulary.root / vocabulary.lexicon.file


def _content(vocabulary: Vocabulary) -> bytes:
    return _path(vocabulary).read_bytes() if _path(vocabulary).exists() else b""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _laid_out_like(raw: bytes, document: object) -> str:
    text = JsonText(raw.decode() if raw.decode("utf-8-sig").strip() else "{}\n", escapes=False)
    text.become(document)
    return text.text
