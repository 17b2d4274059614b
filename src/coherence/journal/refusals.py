"""What the journal does not take."""

import re
from pathlib import Path

from coherence.journal import records as kinds
from coherence.journal.index import Index
from coherence.journal.orders import STATES
from coherence.journal.records import Answer, Record, kind_name, texts
from coherence.journal.sources import STORES
from coherence.journal.stamp import check_session
from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.model.secrets import find_secrets
from coherence.workspace.git import git, is_repository

_ID = re.compile(r"[a-z]+-[0-9a-f]{8}")
# As our own messages offer them. Other fields may be markup: `--over "<div>"`.
_UNFILLED = re.compile(r"\s*<[a-z][^<>]*>\s*")
_EXPLAINING = ("because", "evidence", "discriminated-by", "success")
_FIND = "Find its id with `coherence journal search <words>`."
_ANSWERS: dict[type[Record], tuple[type[Record], ...]] = {
    kinds.Resolution: (kinds.Conjecture, kinds.Defect),
    kinds.Dismissal: (kinds.Conjecture, kinds.Defect),
    kinds.Close: (kinds.Experiment,),
    kinds.Acknowledgement: (kinds.Escalation,),
    kinds.Move: (kinds.WorkOrder,),
    kinds.Reassignment: (kinds.WorkOrder,),
    kinds.Completion: (kinds.WorkOrder,),
}


def refusal(reason: str) -> InputError:
    return InputError(f"Nothing was recorded. {reason}")


def is_placeholder(text: str) -> bool:
    return _UNFILLED.fullmatch(text) is not None


def check_texts(fields: dict[str, object]) -> None:
    for name, value in fields.items():
        field = name.strip("_").replace("_", "-")
        for text in (value,) if isinstance(value, str) else texts(value):
            if not text.strip():
                raise refusal(f"`{field}` is empty. Put it in words.")
            if field in _EXPLAINING and is_placeholder(text):
                raise refusal(f"`{field}` is still the placeholder {quoted(text)}. Fill it in.")
            if text.encode(errors="replace").decode() != text:
                raise refusal(f"`{field}` is not valid UTF-8. Retype it.")
            if secrets := find_secrets(text):
                raise refusal(
                    f"`{field}` holds a secret ({secrets[0].kind}), and records are committed and "
                    "never removed. Say where the secret is kept, without its value."
                )


def check_links(record: Record, index: Index, root: Path) -> None:
    for id in record.cites:
        if not index.get(id, anywhere=True) and not _is_on_a_branch(id, root):
            raise refusal(f"No record here or on another branch is {quoted(id)}. {_FIND}")
    if isinstance(record, Answer):
        _check_answer(record, index)
    if isinstance(record, kinds.Decision) and record.classifies:
        find(index, record.classifies.of, kinds.Defect)
    if isinstance(record, kinds.WorkOrder | kinds.Reassignment):
        check_session(record.owner)


def find(index: Index, id: str, *wanted: type[Record]) -> Record:
    record = index.get(id, anywhere=True)
    if record is None:
        raise refusal(f"No record is {quoted(id)}. {_FIND}")
    if wanted and not isinstance(record, wanted):
        names = " or ".join(map(kind_name, wanted))
        raise refusal(f"The kind of {quoted(id)} is {record.kind}. Give the id of its {names}.")
    return record


def _check_answer(record: Answer, index: Index) -> None:
    target = find(index, record.of, *_ANSWERS.get(type(record), ()))
    if isinstance(record, kinds.WorkRecord):
        return _check_change(record, index)
    is_retraction = isinstance(record, kinds.Retraction)
    if isinstance(target, kinds.Retraction):
        raise refusal("A retraction cannot be retracted. Record the original again, and cite it.")
    if isinstance(target, kinds.WorkRecord):
        raise refusal("Work is not retracted. Use `coherence work move <id> cancelled`.")
    if isinstance(record, kinds.Resolution):
        _check_resolution(record, target, index)
    for earlier in index.answers(record.of, anywhere=True):
        if isinstance(earlier, kinds.Retraction):
            raise refusal(f"{quoted(record.of)} was already retracted by {quoted(earlier.id)}.")
        if isinstance(earlier, Answer) and not is_retraction:
            raise refusal(
                f"{quoted(record.of)} was already answered by {quoted(earlier.id)}. "
                "If that answer is wrong, retract it first."
            )
    return None


def _check_resolution(record: kinds.Resolution, target: Record, index: Index) -> None:
    if isinstance(target, kinds.Defect) and record.as_:
        raise refusal("--as is for a conjecture. For a defect, give --guard or --decision.")
    if isinstance(target, kinds.Conjecture) and (record.guard or record.decision):
        raise refusal("--guard and --decision are for a defect. For a conjecture, give --as.")
    if record.decision:
        find(index, record.decision, kinds.Decision)


def _check_change(record: Answer, index: Index) -> None:
    order = index.order(record.of)
    assert order is not None
    if order.is_final:
        raise refusal(f"{quoted(order.id)} is {order.state}, which is final. Create a new order.")
    if isinstance(record, kinds.Move) and record.state not in STATES:
        raise refusal(
            f"An order cannot be moved to {quoted(record.state)}. Use one of {', '.join(STATES)}, "
            "or complete it with `coherence work close`."
        )


def _is_on_a_branch(id: str, root: Path) -> bool:
    if not _ID.fullmatch(id) or not is_repository(root):
        return False
    tips = git(root, "for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes").split()
    # Most branches share their records, so each distinct folder is searched once.
    asked = b"".join(b"%s:./%s\n" % (tip, store.encode()) for tip in set(tips) for store in STORES)
    listed = git(root, "cat-file", "--batch-check=%(objectname)", stdin=asked).decode()
    trees = sorted({line for line in listed.splitlines() if " " not in line})
    pattern = f'"id" *: *"{id}"'
    return bool(trees and git(root, "grep", "-l", "-e", pattern, *trees, "--", ":/", ok=(0, 1)))
