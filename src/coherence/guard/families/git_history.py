"""Git commands that lose commits, here or for everyone."""

from coherence.guard.model import Call, Rule
from coherence.guard.situation import listed
from coherence.model.quoting import counted
from coherence.shell.model import Word

_PUSH_VALUES = "-o --push-option --repo --receive-pack"
_UNDO_LOG = "leave it: git prunes by itself, once the time to recover has passed"


def _only_there(call: Call, ref: str, kept: str = "HEAD") -> str:
    repository = call.situation.repository_at(call.cwd)
    count = (
        repository.commits_only_on(ref, kept) if repository and repository.has_commit(ref) else 0
    )
    return f"{counted(count, 'commit')} that no other branch holds" if count else ""


def _reset(call: Call) -> str:
    """A branch that the line has just made keeps them."""
    is_kept = any(
        c.argv[1:2] in (("branch",), ("tag",), ("push",)) for c in call.situation.ran("git")
    )
    repository, target = call.situation.repository_at(call.cwd), call.given.operands[:1]
    if is_kept or not target or not repository or call.command.remote:
        return ""
    return (
        _only_there(call, "HEAD", target[0].text) if repository.has_commit(target[0].text) else ""
    )


def _unless_merged(call: Call, names: list[Word], folder: str) -> bool | str:
    """A branch that is not to be found here may be anything."""
    repository = call.situation.repository_at(call.cwd)
    earlier = call.situation.ran("git")
    handled = {a for c in earlier if {"merge", "-b", "-c"} & {*c.argv} for a in c.argv}
    for word in (word for word in names if word.text not in handled):
        if any("--merged" in origin.argv for origin in (*word.origins, *earlier * word.unknown)):
            continue
        if word.unknown or not repository or not repository.has_commit(folder + word.text):
            return True
        if stake := _only_there(call, folder + word.text):
            return stake
    return False


def _delete_branch(call: Call) -> bool | str:
    is_forced = call.given.has("-D") or call.given.has("-f --force")
    return is_forced and _unless_merged(call, call.given.operands, "refs/heads/")


def _move_branch(call: Call) -> str:
    given, operands = call.given, call.operands
    if made := given.values("-B -C --force-create"):
        name, target = made[0].text, operands[0] if operands else "HEAD"
    elif given.has("-M") and operands:
        name, target = operands[-1], operands[0] if len(operands) > 1 else "HEAD"
    else:
        name, target = (*operands, "HEAD", "HEAD")[:2]
    repository = call.situation.repository_at(call.cwd)
    is_in_place = target == "HEAD" and repository and repository.branch() == name
    return "" if is_in_place else _only_there(call, f"refs/heads/{name}", target)


def _forces(call: Call) -> bool:
    return call.given.has("-f --force") or any(text[:1] == "+" for text in call.operands[1:])


def _rewrites_shared(call: Call) -> str:
    repository = call.situation.repository_at(call.cwd)
    names = [text.rpartition(":")[2].removeprefix("refs/heads/") for text in call.operands[1:]]
    if not repository:
        return ""
    if call.given.has("--all --branches"):
        return "every branch"
    switched = (c.argv[-1] for c in call.situation.ran("git") if {"checkout", "switch"} & {*c.argv})
    current = [*switched][-1:] or [repository.branch()]
    branches = [current[0] if name == "HEAD" else name for name in names] or current
    return listed([name for name in branches if repository.is_shared(name)], "the shared branch")


def _deletes_remote(call: Call) -> bool | str:
    remote, *refs = call.given.operands or [Word("")]
    named = (
        refs if call.given.has("-d --delete") else [w.after(1) for w in refs if w.text[:1] == ":"]
    )
    repository = call.situation.repository_at(call.cwd)
    if repository and (shared := [w.text for w in named if repository.is_shared(w.text)]):
        return listed(shared, "the shared branch")
    return _unless_merged(call, named, f"refs/remotes/{remote.text}/")


def _is_at_once(call: Call) -> bool:
    times = call.given.values("--prune --expire --expire-unreachable")
    return any(word.text.startswith(("now", "all", "0")) for word in times)


RULES = (
    Rule(
        "git.reset-commits",
        "drop commits from the branch, and their changes from the tree",
        "use `git revert`, or keep them first with `git branch <name>`",
        "git reset",
        "--hard",
        probe=_reset,
    ),
    Rule(
        "git.branch-delete",
        "delete a branch that is not known to be merged",
        "use `git branch -d`, which refuses unmerged work",
        "git branch",
        "-D -d --delete",
        "-r --remotes",
        probe=_delete_branch,
    ),
    Rule(
        "git.branch-move",
        "point an existing branch elsewhere",
        "choose a new name for the branch",
        "git branch",
        "-f --force -M",
        "-D -d --delete",
        probe=_move_branch,
    ),
    Rule(
        "git.branch-replace",
        "point an existing branch elsewhere",
        "choose a new name for the branch",
        "git checkout|switch",
        "-B -C --force-create",
        valued="-B -C --force-create",
        probe=_move_branch,
    ),
    Rule(
        "git.ref-delete",
        "delete a ref, and the only name for its commits",
        "use `git branch -d`, which refuses unmerged work",
        "git update-ref",
        "-d",
    ),
    Rule(
        "git.force-push",
        "overwrite the remote's history, with whatever others have pushed",
        "on a branch of your own, use `--force-with-lease`; otherwise pull and push",
        "git push",
        unless="-n",
        valued=_PUSH_VALUES,
        probe=_forces,
    ),
    Rule(
        "git.rewrite-shared",
        "rewrite history that others build on",
        "push a new commit, such as a `git revert`, or push to a branch of your own",
        "git push",
        "--force-with-lease",
        "-n",
        _PUSH_VALUES,
        _rewrites_shared,
    ),
    Rule(
        "git.push-delete",
        "delete a remote branch or tag that is not known to be merged",
        "merge it first, or leave it to a person",
        "git push",
        unless="-n",
        valued=_PUSH_VALUES,
        probe=_deletes_remote,
    ),
    Rule(
        "git.push-mirror",
        "delete or overwrite every remote branch that differs from this clone",
        "push the branches that you mean, by name",
        "git push",
        "--mirror --prune",
        "-n",
    ),
    Rule(
        "git.filter",
        "rewrite every commit",
        "try it in a fresh clone, and leave the push to a person",
        "git filter-branch|filter-repo, git-filter-repo, bfg",
        unless="--analyze --version",
    ),
    Rule(
        "git.reflog",
        "erase the record by which lost commits are found again",
        _UNDO_LOG,
        "git reflog expire|delete|drop, git prune",
        unless="-n",
    ),
    Rule(
        "git.gc",
        "erase the commits that only the reflog or a dropped stash still holds",
        _UNDO_LOG,
        "git gc",
        probe=_is_at_once,
    ),
)
