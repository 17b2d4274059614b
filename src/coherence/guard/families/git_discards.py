"""Git commands that throw away work which no commit holds."""

import os

from coherence.guard.losses import lost_work
from coherence.guard.model import Call, Rule
from coherence.guard.repository import Repository
from coherence.guard.situation import listed
from coherence.guard.targets import MOST_OPERANDS
from coherence.shell.git import read_git
from coherence.shell.model import Word, absolute
from coherence.shell.options import read_options

_STASH_PATHS = "keep the edits with `git stash push -- <paths>`, which leaves the same files"
_PUTS_BACK = "put files back as git has them, and discard their edits"
_STASH_FIRST = "keep the changes with `git stash`, which leaves the same clean tree"


def _pathspecs(call: Call, repository: Repository, words: list[Word]) -> list[str]:
    """From the top. What is unknown may be any file, and so may a very long list."""
    if len(words) > MOST_OPERANDS:
        return ["."]
    folder = os.path.realpath(call.cwd or repository.top)
    paths = [
        word.text if word.text.startswith(":") else os.path.join(folder, word.text)
        for word in words
        if not word.unknown
    ]
    inside = [p if p[0] == ":" else repository.relative(p) for p in paths]
    return [p for p in inside if not p.startswith("..")] if len(paths) == len(words) else ["."]


def _changes(call: Call, words: list[Word] | None = None, staged_too: bool = True) -> str:
    """The edits that would go, in the paths named or else in the whole tree."""
    if not (repository := call.repository):
        return ""
    pathspecs = ["."] if words is None else _pathspecs(call, repository, words)
    entries = repository.status(*pathspecs, others=False) if pathspecs else []
    # A conflict's two sides are both committed.
    entries = [entry for entry in entries if words is None or "U" not in entry.state]
    entries = [entry for entry in entries if staged_too or entry.state[1] != " "]
    return listed(lost_work(entries, repository.top, call.situation), "uncommitted changes in")


def _checkout(call: Call) -> str:
    words, argv = call.given.operands, call.command.argv
    repository = call.repository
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
    given = call.given
    if not (repository := call.repository):
        return ""
    pathspecs = _pathspecs(call, repository, given.operands or [Word(".")])
    spared = [f":(exclude,glob)**/{w.text.strip('/')}" for w in given.values("-e --exclude")]
    entries = repository.status(*pathspecs, *spared) if pathspecs else []
    states = ("!!",) if given.has("-X") else ("??", "!!") if given.has("-x") else ("??",)
    taken = [entry for entry in entries if entry.state in states]
    if len(given.values("-f --force")) == 1:
        # It takes a second `-f` to delete a repository.
        taken = [e for e in taken if not os.path.exists(f"{repository.top}/{e.path}/.git")]
    return listed(lost_work(taken, repository.top, call.situation), "files that git has no copy of")


def _reverses_the_diff(call: Call) -> str:
    """`git diff | git apply -R` is `git restore`."""
    diffs = [read_git(each) for each in call.command.piped_from if each.program == "git"]
    for diff in (each for each in diffs if each.verb == "diff"):
        paths = [word for word in read_options(diff.arguments).operands if word.text != "HEAD"]
        return _changes(call, paths or None)
    return ""


def _unpacks_a_commit(call: Call) -> str:
    """`git archive HEAD | tar -x`, in the tree that it came from, is `git restore`."""
    given, first = call.given, "".join(call.operands[:1])
    if not (given.has("-x --extract") or first.startswith("x")):
        return ""
    if any(word.text != "." for word in given.values("-C --directory")):
        return ""
    for verb, words, cwd in (read_git(c) for c in call.command.piped_from if c.program == "git"):
        packed = read_options(words, "--format --prefix --remote")
        if verb == "archive" and cwd == call.cwd and not packed.has("--prefix --remote"):
            return _changes(call, packed.operands[1:] or [Word(".")], staged_too=False)
    return ""


def _drop_stash(call: Call) -> bool:
    """Dropping a stash that has been applied is `git stash pop`."""
    if earlier := call.situation.ran_git("stash"):
        actions = [each[0] if each else "push" for each in earlier]
        if actions := [action for action in actions if action not in ("list", "show")]:
            return actions[-1] != "apply"
    name = call.operands[0] if call.operands else "0"
    stash = f"stash@{{{name}}}" if name.isdigit() else name
    return not (call.repository and call.repository.has_applied(stash))


def _worktree(call: Call) -> bool | str:
    path = absolute(call.given.operands[0], call.cwd) if call.given.operands else None
    if path and any(each[:1] == ["add"] for each in call.situation.ran_git("worktree")):
        return False
    if not path or not (repository := call.situation.repository_at(path)):
        return not path or not call.expects_to_fail
    entries = (entry for entry in repository.status(".") if entry.state != "!!")
    return listed(lost_work(entries, repository.top, call.situation), "uncommitted work in")


def _has_changed_submodules(call: Call) -> bool:
    if not (repository := call.repository):
        return False
    changed = repository.status(".", others=False)
    return any(os.path.isdir(f"{repository.top}/{entry.path}") for entry in changed)


def _in_submodules(call: Call) -> bool:
    words = " ".join(call.command.argv).split()
    return "--hard" in words or ("clean" in words and any("f" in w for w in words if w[0] == "-"))


RULES = (
    Rule(
        "git.reset-hard",
        "discard every uncommitted change",
        _STASH_FIRST,
        "git reset",
        needs="--hard",
        probe=_changes,
    ),
    Rule(
        "git.checkout",
        _PUTS_BACK,
        _STASH_PATHS,
        "git checkout",
        unless="-p --patch -m --merge --ours --theirs",
        valued="-b -B --orphan",
        probe=_checkout,
    ),
    Rule(
        "git.restore",
        _PUTS_BACK,
        _STASH_PATHS,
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
        needs="-f --force --discard-changes",
        unless="--prefix --force-create",
        valued="-c -C",
        probe=_changes,
    ),
    Rule(
        "git.read-tree",
        "discard every uncommitted change",
        _STASH_FIRST,
        "git read-tree",
        needs="--reset & -u",
        probe=_changes,
    ),
    Rule(
        "git.rm",
        "delete files together with their uncommitted edits",
        "leave out `-f`, so that git refuses the files that have edits",
        "git rm",
        needs="-f --force",
        unless="--cached -n",
        probe=lambda call: _changes(call, call.given.operands),
    ),
    Rule(
        "git.clean",
        "delete untracked files",
        "list them with `git clean -n`, and keep them with `git stash -u`",
        "git clean",
        needs="-f --force",
        unless="-n -i --interactive",
        valued="-e --exclude",
        probe=_clean,
    ),
    Rule(
        "git.stash-drop",
        "delete stashed work",
        "use `git stash pop`, or leave the stash where it is",
        "git stash drop",
        probe=_drop_stash,
    ),
    Rule("git.stash-clear", "delete every stash", "leave them where they are", "git stash clear"),
    Rule(
        "git.apply-reverse",
        _PUTS_BACK,
        _STASH_PATHS,
        "git apply, patch",
        needs="-R --reverse",
        unless="--check --cached",
        probe=_reverses_the_diff,
    ),
    Rule(
        "git.archive-over",
        _PUTS_BACK,
        "unpack it elsewhere, with `tar -x -C <folder>`",
        "tar",
        unless="-O --to-stdout -k --keep-old-files --skip-old-files",
        valued="-C --directory -f",
        probe=_unpacks_a_commit,
    ),
    Rule(
        "git.worktree-remove",
        "delete a worktree with whatever is uncommitted in it",
        "leave out `--force`, so that git refuses a worktree that has changes",
        "git worktree remove",
        needs="-f --force",
        probe=_worktree,
    ),
    Rule(
        "git.submodule",
        "discard the uncommitted work in submodules",
        "commit or stash in each submodule, and leave out `--force`",
        "git submodule deinit|update",
        needs="-f --force",
        probe=lambda call: "deinit" in call.command.argv or _has_changed_submodules(call),
    ),
    Rule(
        "git.submodule-foreach",
        "discard the uncommitted work in submodules",
        "run `git submodule foreach git stash -u`",
        "git submodule foreach",
        probe=_in_submodules,
    ),
)
