"""What an actor is told of files that have changed, and why a call of its is refused."""

from collections.abc import Iterator
from functools import partial
from sqlite3 import Connection

from msgspec.structs import replace

from coherence.freshness.calls import Obstacles, Overwritten
from coherence.freshness.lines import lines_of
from coherence.freshness.policy import Tracking
from coherence.freshness.sight import Sight, Stale
from coherence.freshness.wording import ROOM, Account, Narrator, diff, diff_text, who
from coherence.model.findings import Finding, Force
from coherence.model.quoting import counted
from coherence.workspace.snapshots import ABSENT

_WITH_DIFF, _AT_ONCE = 2, 12
_NOT_RUN = "This call was not run."


def notices(sight: Sight, cwd: str, behind: list[Stale]) -> Iterator[Finding]:
    """Once for each version. What does not fit comes at the next event."""
    news = [s for s in behind if s.tracking and s.view.known != s.file.version]
    news = [stale for stale in news if stale.view.told != stale.file.number]
    if not news:
        return
    narrator = Narrator(sight, cwd)
    news.sort(key=lambda stale: (-stale.tracking, bool(stale.view.twin_of), stale.file.path))
    for place, stale in enumerate(news[:_AT_ONCE]):
        room = ROOM if place < _WITH_DIFF else ROOM // 8
        account = narrator.account(stale, stale.view.known, room)
        yield _told(sight, stale, account, f"{account.text}\n  Next: {_advice(stale, account)}")
    if later := news[_AT_ONCE:]:
        yield Finding(f"{counted(len(later), 'more file')} changed. You will hear of each.")


def parting_note(sight: Sight, cwd: str, behind: list[Stale]) -> Iterator[Finding]:
    """A subagent hears nothing at its stop, but its parent does."""
    narrator, actor = Narrator(sight, cwd), sight.actor
    for view, file, _ in [stale for stale in behind if stale.is_open][:_AT_ONCE]:
        yield Finding(
            f"The work {who(actor.id, actor.name)} ended without the last change to "
            f"{narrator.path(view.path)}.\n  Next: check that work against the file.",
            once=(f"parted {file.path} {file.number}",),
        )


def refusals(sight: Sight, cwd: str, found: Obstacles) -> Iterator[Finding]:
    """Each also comes as a note, which is all that is heard where freshness is not enforced."""
    if not any(found):
        return
    narrator = Narrator(sight, cwd)

    def is_enforced(label: str) -> bool:
        return sight.layout.level(label) == "enforce"

    strict = [stale for stale in found.strict if is_enforced(stale.view.label)]
    for place, stale in enumerate(strict[:_AT_ONCE]):
        account = narrator.account(stale, stale.view.seen, ROOM if place < _WITH_DIFF else 0)
        text = (
            f"{_NOT_RUN} {account.text}\n  Why: it is a strict artifact. Until you have read it "
            f"again, you can only read.\n  Next: {_way_out(stale, account)}, then try again."
        )
        told = partial(_mark_told, stale, stale.view.known)
        yield Finding(text, Force.DENY, on_said=told, rule="freshness.strict")
    refused = {stale.file.path for stale in strict}  # A young file's stamp differs between looks.
    for stale in (stale for stale in found.lost if stale.file.path not in refused):
        account = narrator.account(stale, stale.view.seen)
        if not stale.tracking:
            yield _told(sight, stale, account, f"{account.text}\n  This call overwrites that.")
        if is_enforced(stale.view.label):
            advice = f"read {account.to_read}, and write a text that keeps that change."
            if stale.file.version == ABSENT:
                advice = "find out why it is gone. If it should exist, repeat the call."
            text = f"{_NOT_RUN} It would undo a change.\n{account.text}\n  Next: {advice}"
            refusal = _told(sight, stale, account, text, Force.DENY)
            yield replace(refusal, rule="freshness.lost-update")
    for target, rival in found.rivals:
        path = narrator.path(target.path)
        text = f"{path} is being replaced {who(rival.actor, rival.name)} at this moment."
        yield Finding(f"{text}\n  Next: read it, and check that both changes are there.")
        if is_enforced(target.label):
            yield Finding(
                f"{_NOT_RUN} {text}\n  Next: read it again, then write. If that write never "
                "comes, your next try goes through.",
                Force.DENY,
                rule="freshness.rival-write",
            )


def overwrites(sight: Sight, cwd: str, found: list[Overwritten]) -> Iterator[Finding]:
    for place, change in found:
        old, new = (lines_of(sight.snapshots, v or ABSENT) for v in (change.before, change.after))
        lines = [
            f"While your call waited, {Narrator(sight, cwd).path(place.path)} was changed "
            f"{who(change.actor, change.name)}. Your write has replaced that change.",
            *(diff_text(diff(old, new)) if old is not None and new is not None else ()),
            "  Next: put it back into the file.",
        ]
        yield Finding("\n".join(lines), essential=True)


def _way_out(stale: Stale, account: Account) -> str:
    if stale.file.version != ABSENT:
        return f"read {account.to_read} whole"
    return (
        "read it under its new name" if account.moved_to else "look at what is left, as with `ls`"
    )


def _advice(stale: Stale, account: Account) -> str:
    if stale.tracking is Tracking.STRICT:
        return f"{_way_out(stale, account)}. It is strict: until then you can only read."
    if stale.file.version == ABSENT:
        return "go by it under its new name." if account.moved_to else "do not rely on it."
    if stale.view.twin_of:
        return f"read {account.to_read}, and check your work against it. Your own copy lacks this."
    if account.diff and not account.diff.left_out:
        return f"check your work against {account.to_read} as it is now."
    return f"read {account.to_read} again before you go on."


def _told(
    sight: Sight, stale: Stale, account: Account, text: str, force: Force = Force.NOTE
) -> Finding:
    view, file, _ = stale
    known, found = view.known, account.diff
    if file.version == ABSENT or (found and not found.left_out):
        known = file.version
    elif found and known != file.version:
        start = view.seen if force is Force.DENY or not stale.tracking else known
        known = sight.advanced(view, start, file.version, lambda old, new: found.shown)
    if account.moved_to and not view.twin_of and not sight.view(account.moved_to):
        sight.store.observe(account.moved_to)
        sight.store.put(view._replace(path=account.moved_to, told=0, mark=0))
    # The key keeps two calls that run side by side from both delivering it.
    once = (f"stale {file.path} {file.number} {view.known}",) if force is Force.NOTE else ()
    return Finding(text, force, once, on_said=partial(_mark_told, stale, known))


def _mark_told(stale: Stale, known: str, db: Connection) -> None:
    view, file, _ = stale
    db.execute(
        "UPDATE views SET known = ?, told = ? WHERE (actor, path, known) = (?, ?, ?)",
        (known, file.number, *view[:2], view.known),
    )
