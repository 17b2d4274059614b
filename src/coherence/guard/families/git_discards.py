"""Git commands that throw away work which no commit holds."""

import os
from collections.abc import Callable

from coherence.guard.kinds import is_disposable, is_irreplaceable
from coherence.guard.model import Call, Rule
from coherence.guard.repository import Entry, Repository
from coherence.guard.situation import listed
from coherence.shell.git import read_git
from coherence.shell.model import Word, absolute

_STASH_FIRST = "keep the changes with `git stash`, which leaves the same clean tree"


def _pathspecs(call: Call, repository: Repository, words: list[Word]) -> list[str]:
    """From the top. What is unknown may be any file."""
    folder = os.path.realpath(call.cwd or repository.top)
    paths = [
        word.text if word.text.startswith(":") else os.path.join(folder, word.text)
        for word in words
        if not word.unknown
    ]
    inside = [p if p[0] == ":" else repository.relative(p) for p in paths]
    return [p for p in inside if not p.startswith("..")] if len(paths) == len(words) else ["."]


def _changes(call: Call, words: list[Word] | None = None, staged_too: bool = True) -> str:
    repository = call.situation.repository_at(call.cwd)
    if call.command.remote or not repository or call.situation.has_saved(untracked=False):
        return ""
    pathspecs = ["."] if words is None else _pathspecs(call, repository, words)
    entries = repository.status(*pathspecs, others=False) if pathspecs else []
    # A conflict's two sides are both committed, and a lock file is made again.
    kept = [e for e in entries if (words is None or "U" not in e.state) and not _is_made(e)]
    lost = [e.path for e in kept if staged_too or e.state[1] != " "]
    return listed(lost, "uncommitted changes in")


def _is_made(entry: Entry) -> bool:
    return is_disposable(entry.path.rpartition("/")[2])


def _checkout(call: Call) -> str:
    words, argv = call.given.operands, call.command.argv
    repository = call.situation.repository_at(call.cwd)
    if "--" in argv and (count := len(argv) - argv.index("--") - 1):
        return _changes(call, words[-count:], staged_too=len(words) > count)
    if call.given.has("--pathspec-from-file"):
        return _changes(call)
    if len(words) > 1 and repository and not call.given.has("-b -B --orphan -t --track"):
        has_source = not _names_files(call, words[0]) and repository.has_commit(words[0].text)
        return _changes(call, words[has_source:], staged_too=has_source)
    if len(words) == 1 and repository and _names_files(call, words[0]):
        return "" if repository.has_commit(words[0].text) else _changes(call, words, False)
    return _changes(call) if call.given.has("-f --force") else ""


def _names_files(call: Call, word: Word) -> bool:
    is_list = any(origin.argv[1:2] in (("diff",), ("ls-files",)) for origin in word.origins)
    path = absolute(word, call.cwd or call.situation.top)
    return is_list or "*" in word.text or word.text == ":/" or bool(path and os.path.lexists(path))


def _restore(call: Call) -> str:
    given = call.given
    if given.has("-S --staged") and not given.has("-W --worktree"):
        return ""
    return _changes(call, given.operands or None, staged_too=given.has("-S --staged"))


def _clean(call: Call) -> str:
    situation, given = call.situation, call.given
    repository = situation.repository_at(call.cwd)
    if call.command.remote or not repository:
        return ""
    pathspecs = _pathspecs(call, repository, given.operands or [Word(".")])
    spared = [f":(exclude,glob)**/{w.text.strip('/')}" for w in given.values("-e --exclude")]
    entries = repository.status(*pathspecs, *spared) if pathspecs else []
    tests: dict[str, Callable[[str], bool]] = {}
    if not given.has("-X") and not situation.has_saved(untracked=True):
        tests["??"] = lambda path: (
            not is_disposable(path) and situation.acquaintance(f"{repository.top}/{path}") != "made"
        )
    if given.has("-x -X"):
        tests["!!"] = is_irreplaceable
    lost = [e.path for e in entries if e.state in tests and tests[e.state](e.path)]
    return listed(lost, "files that git has no copy of")


def _stash(call: Call) -> bool:
    """Dropping what the same line has just applied is `git stash pop`."""
    earlier = (read_git(command) for command in call.situation.ran("git"))
    return not any(
        verb == "stash" and [w.text for w in rest[:1]] == ["apply"] for verb, rest, _ in earlier
    )


def _worktree(call: Call) -> bool | str:
    path = absolute(call.given.operands[0], call.cwd) if call.given.operands else None
    if path and any("add" in command.argv[1:3] for command in call.situation.ran("git")):
        return False
    repository = call.situation.repository_at(path) if path else None
    if not repository:
        return True
    lost = [e.path for e in repository.status(".") if e.state != "!!" and not is_disposable(e.path)]
    return listed(lost, "uncommitted work in")


def _in_submodules(call: Call) -> bool:
    words = " ".join(call.command.argv).split()
    return "--hard" in words or ("clean" in words and any("f" in w for w in words if w[0] == "-"))


RULES = (
    Rule(
        "git.reset-hard",
        "discard every uncommitted change",
        _STASH_FIRST,
        "git reset",
        "--hard",
        probe=_changes,
    ),
    Rule(
        "git.checkout",
        "put files back as git has them, and discard their edits",
        "keep the edits with `git stash push -- <paths>`, which leaves the same files",
        "git checkout",
        unless="-p --patch -m --merge --ours --theirs",
        valued="-b -B --orphan",
        probe=_checkout,
    ),
    Rule(
        "git.restore",
        "put files back as git has them, and discard their edits",
        "keep the edits with `git stash push -- <paths>`, which leaves the same files",
        "git restore",
        unless="-p --patch -m --merge --ours --theirs",
        valued="-s --source",
        probe=_restore,
    ),
    Rule(
        "git.switch",
        "discard every uncommitted change",
        _STASH_FIRST,
        "git switch|checkout-index",
        "-f --force --discard-changes",
        unless="--prefix --force-create",
        valued="-c -C",
        probe=_changes,
    ),
    Rule(
        "git.read-tree",
        "discard every uncommitted change",
        _STASH_FIRST,
        "git read-tree",
        "--reset & -u",
        probe=_changes,
    ),
    Rule(
        "git.rm",
        "delete files together with their uncommitted edits",
        "leave out `-f`, so that git refuses the files that have edits",
        "git rm",
        "-f --force",
        "--cached -n",
        probe=lambda call: _changes(call, call.given.operands),
    ),
    Rule(
        "git.clean",
        "delete untracked files",
        "list them with `git clean -n`, and keep them with `git stash -u`",
        "git clean",
        "-f --force",
        "-n -i --interactive",
        "-e --exclude",
        _clean,
    ),
    Rule(
        "git.stash-drop",
        "delete stashed work",
        "use `git stash pop`, or leave the stash where it is",
        "git stash drop|clear",
        probe=_stash,
    ),
    Rule(
        "git.worktree-remove",
        "delete a worktree with whatever is uncommitted in it",
        "leave out `--force`, so that git refuses a worktree that has changes",
        "git worktree remove",
        "-f --force",
        probe=_worktree,
    ),
    Rule(
        "git.submodule",
        "discard the uncommitted work in submodules",
        "commit or stash in each submodule, and leave out `--force`",
        "git submodule deinit|update",
        "-f --force",
    ),
    Rule(
        "git.submodule-foreach",
        "discard the uncommitted work in submodules",
        "run `git submodule foreach git stash -u`",
        "git submodule foreach",
        probe=_in_submodules,
    ),
)
