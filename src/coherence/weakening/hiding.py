"""Bypasses that stopped counting because their file passes for a test, or git ignores it."""

import os
import posixpath
from collections.abc import Collection, Iterator

from coherence.code.languages import language_of
from coherence.enforcement.classify import Standing, is_test_path
from coherence.model.quoting import quoted
from coherence.model.weakenings import Weakening, weakening_id
from coherence.spec.model import Invariant
from coherence.weakening.comparison import Comparison, line_sums
from coherence.weakening.settings import in_config
from coherence.workspace.git import git, is_repository, split_paths
from coherence.workspace.listing import Exclusions, walk_files
from coherence.workspace.registry import top_of

_MOST_HIDDEN = 2_000  # Source files that are read for a protected name.


def excused_as_tests(comparison: Comparison, rules: Collection[Invariant]) -> Iterator[Weakening]:
    was, now = comparison.before.config.test_folders, comparison.after.config.test_folders
    origins = _origins_of_new_tests(comparison) if rules else {}
    renamed = {file: old for file, old in origins.items() if not is_test_path(old, was)}
    for rule, file in _test_uses(comparison, rules) if rules and (renamed or now - was) else ():
        bypass = f"a bypass of {quoted(rule.name)}"
        if file in renamed and is_test_path(file, was):
            yield Weakening(
                id=weakening_id("test name", renamed[file], file),
                kind="test name",
                file=file,
                sentence=f"{quoted(renamed[file])} now has a test's name, which excuses {bypass}.",
                subject=renamed[file],
                causes=(renamed[file],),
            )
        elif not is_test_path(file, was) and (file in renamed or file not in origins):
            folder = min(folder for folder in now - was if is_test_path(file, frozenset([folder])))
            sentence = f"The new test folder {quoted(folder)} excuses {bypass} in {quoted(file)}."
            yield in_config(comparison, "test folder", ("testDirs",), sentence, folder)


def _test_uses(comparison: Comparison, rules: Collection[Invariant]) -> list[tuple[Invariant, str]]:
    comparison.rests_on_code = True
    results = comparison.project.chokepoints.check(rules, comparison.patient)
    return [
        (rule, file)
        for rule, result in zip(rules, results, strict=True)
        for file in sorted(
            {s.file for s in result.entry.sites or () if s.standing == Standing.TEST}
        )
    ]


def _origins_of_new_tests(comparison: Comparison) -> dict[str, str]:
    """For each that is another file renamed, that file: the two share half their lines."""
    present, bypassing = comparison.project.tree.followed.keys(), comparison.before.bypassing
    gone = [
        path for path in (comparison.old_files | bypassing.keys()) - present if language_of(path)
    ]
    folders = comparison.after.config.test_folders
    new = present - comparison.old_files if gone else ()
    if not (tests := [path for path in new if language_of(path) and is_test_path(path, folders)]):
        return {}
    texts = comparison.commit.read_all(gone) if comparison.commit else {}
    known = {path: line_sums(text) for path, text in texts.items()}
    known |= {path: sums for path, sums in bypassing.items() if path in gone}
    origins = {}
    for test in tests:
        lines = line_sums(comparison.new_text(test))
        shares = ((len(lines & old) / (len(lines) + len(old) or 1), p) for p, old in known.items())
        share, origin = max(shares, default=(0, ""))
        if 2 * share >= 0.5:
            origins[test] = origin
    return origins


def hidden_by_git(comparison: Comparison, rules: Collection[Invariant]) -> Iterator[Weakening]:
    project = comparison.project
    if not rules or not is_repository(project.root):
        return
    hidden = _newly_hidden(comparison)
    protected = (rule.chokepoint.protects for rule in rules if rule.chokepoint)
    words = {(t.name.rpartition(".")[2] or _module(t.path)).encode() for t in protected}
    texts = {
        path: text.decode(errors="replace")
        for path in list(hidden)[:_MOST_HIDDEN]
        if any(word in (text := comparison.new_text(path)) for word in words)
        and not _is_a_copy(comparison, path, text)
    }
    names = {rule.address: rule.name for rule in rules}
    for address, lines in project.chokepoints.bypasses_in(rules, texts).items() if texts else ():
        for file in sorted({line.file for line in lines}):
            source, line = hidden[file]
            yield Weakening(
                id=weakening_id("git ignore", file),
                kind="git ignore",
                file=source,
                line=line,
                sentence=f"Ignoring {quoted(file)} hides a bypass of {quoted(names[address])}.",
                subject=file,
                causes=(file,),
            )


def _module(path: str) -> str:
    return posixpath.basename(posixpath.splitext(path)[0].removesuffix("/__init__"))


def _is_a_copy(comparison: Comparison, path: str, text: bytes) -> bool:
    """As a build makes of the project's own files."""
    parts = path.split("/")
    tails = ("/".join(parts[at:]) for at in range(1, len(parts)))
    followed = comparison.project.tree.followed
    originals = (p for tail in tails for p in (tail, f"src/{tail}") if p in followed)
    return any(comparison.new_text(original) == text for original in originals)


def _newly_hidden(comparison: Comparison) -> dict[str, tuple[str, int]]:
    """Source files, each with the place of the entry that hides it."""
    project, root = comparison.project, comparison.project.root
    unlisted = (comparison.old_files | comparison.before.bypassing.keys()) - project.tree.files
    known = {path for path in unlisted if language_of(path) and (root / path).is_file()}
    paths = sorted(known)
    ignore_files = (path for path in project.tree.files if path.endswith(".gitignore"))
    if any(comparison.new_text(path) != comparison.old_text(path) for path in ignore_files):
        options = ("--others", "--ignored", "--exclude-standard", "--directory")
        paths += split_paths(git(root, "ls-files", "-z", *options))
    exclusions = Exclusions(root, comparison.after.config.ignore)
    found: dict[str, tuple[str, int]] = {}
    for source, line, entry, path in _entries_for(comparison, paths):
        if path not in known and not _is_new_entry(comparison, source, entry):
            continue
        folder = path.removesuffix("/")
        if folder == path:
            found |= {} if exclusions.covers(path) else {path: (source, line)}
        elif not exclusions.covers_folder(folder):
            found |= dict.fromkeys(walk_files(root, folder, exclusions), (source, line))
    return {path: place for path, place in found.items() if language_of(path)}


def _is_new_entry(comparison: Comparison, source: str, entry: str) -> bool:
    """One in a person's own ignore files has no earlier state to be new against."""
    earlier = os.fsdecode(comparison.old_text(source)).removeprefix("\ufeff").splitlines()
    return source in comparison.project.tree.files and entry not in map(str.strip, earlier)


def _entries_for(comparison: Comparison, paths: list[str]) -> Iterator[tuple[str, int, str, str]]:
    """For each ignored path: the file, line and text of the entry, and the path."""
    root = comparison.project.root
    stdin = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
    output = git(root, "check-ignore", "-zv", "--stdin", stdin=stdin, ok=(0, 1)) if paths else b""
    fields = split_paths(output)
    for at in range(0, len(fields), 4):
        source, line, entry, path = fields[at : at + 4]
        if not entry.startswith("!"):
            source = os.path.relpath(top_of(root) / source, root)
            yield source, int(line), entry, path.removeprefix("./")
