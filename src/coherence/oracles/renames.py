"""An oracle that is renamed or moved, and keeps its test, keeps what was recorded of it."""

from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec.structs import replace

from coherence.journal.runs import ORACLE
from coherence.journal.store import History, Key, read_history
from coherence.spec.load import load_specs
from coherence.spec.model import Invariant
from coherence.spec.values import SPEC_SUFFIX, project_path
from coherence.workspace.config import load_config


def key_of(invariant: Invariant) -> Key:
    return invariant.component, invariant.name, ORACLE


def history_of(root: Path, invariants: Iterable[Invariant]) -> History:
    """The recorded runs, with those under an oracle's former name filed under today's too."""
    history = read_history(root)
    oracles = {key_of(each): each for each in invariants if each.via}
    for key, oracle in oracles.items():
        if key in history.refutations:
            continue
        former = _refuted_by_the_same_test(history, oracle) - oracles.keys()
        bullets = _declared_in(root, {component for component, _, _ in former}) | oracles
        rivals = [each for each in bullets if bullets[each].via == oracle.via]
        gone = [old for old in former - bullets.keys() if _heirs(history, old, rivals) == [key]]
        if gone:
            _inherit(history, max(gone, key=lambda old: history.refutations[old].at), key)
    return history


def _refuted_by_the_same_test(history: History, oracle: Invariant) -> set[Key]:
    return {
        key
        for key in history.refutations.keys() & history.recorded.keys()
        if f"via {oracle.via}" in (history.recorded[key].entry.enforces or ())
    }


def _declared_in(root: Path, components: Collection[str]) -> dict[Key, Invariant]:
    """The caller may have chosen only some oracles, so a name that it lacks may still be in use."""
    folders = [root / folder for folder in components if project_path(folder) is not None]
    specs = (path for folder in folders for path in folder.glob(f"*{SPEC_SUFFIX}"))
    files = [path.relative_to(root).as_posix() for path in specs]
    found = load_specs(root, load_config(root)[0], files).invariants if files else ()
    return {key_of(each): each for each in found}


def _heirs(history: History, old: Key, rivals: Iterable[Key]) -> list[Key]:
    """A bullet that once stood beside the old one only shared its test."""
    runs = (graded for (key, _), graded in history.graded.items() if key == old)
    beside = {name for graded in runs for name in graded.beside}
    return [key for key in rivals if key[:2] not in beside and key not in history.refutations]


def _inherit(history: History, old: Key, new: Key) -> None:
    history.refutations[new] = history.refutations[old]
    history.passes[new] = history.passes.get(old, {}) | history.passes.get(new, {})
    recorded = history.recorded[old]
    entry = replace(recorded.entry, component=new[0], name=new[1])
    history.recorded.setdefault(new, replace(recorded, entry=entry))
