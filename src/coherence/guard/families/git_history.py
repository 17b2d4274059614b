"""Git commands that lose commits, here or for everyone."""

from coherence.guard.model import Call, Rule
from coherence.guard.situation import listed
from coherence.model.quoting import counted
from coherence.shell.model import Word

_BRANCHES = "refs/heads/"
_PUSH_VALUES = "-o --push-option --repo --receive-pack"
_UNDO_LOG = "leave it: git prunes by itself, once the time to recover has passed"


def _only_there(call: Call, ref: str, kept: str = "HEAD") -> str:
    repository = call.repository
    if not repository or not repository.has_commit(ref):
        return ""
    count = repository.commits_only_on(ref, kept)
    return f"{counted(count, 'commit')} that no other branch holds" if count else ""


def _reset(call: Call) -> str:
    """A branch, a tag or a push that the line has just made keeps them."""
    repository, target = call.repository, "".join(call.operands[:1])
    if not target or not repository or call.situation.ran_git("branch", "tag", "push"):
        return ""
    return _only_there(call, "HEAD", target) if repository.has_commit(target) else ""


def _unless_merged(call: Call, names: list[Word], folder: str) -> bool | str:
    """A branch that is not to be found here may be anything."""
    repository, ran_git = call.repository, call.situation.ran_git
    made = [each for each in ran_git("checkout", "switch") if {"-b", "-c"} & {*each}]
    handled = {text for each in (*made, *ran_git("merge")) for text in each}
    for word in names:
        ref = folder + word.text
        if word.text in handled or _is_listed_as_merged(call, word):
            continue
        if word.unknown or not repository:
            return True
        if not repository.has_commit(ref):
            if not (folder == _BRANCHES and call.expects_to_fail):
                return True
        elif (stake := _only_there(call, ref)) and not repository.has_squashed(ref):
            return stake
    return False


def _is_listed_as_merged(call: Call, word: Word) -> bool:
    listers = (*word.origins, *(call.situation.ran("git") if word.unknown else ()))
    return any("--merged" in lister.argv for lister in listers)


def _delete_ref(call: Call) -> bool | str:
    names = [word.after(len(_BRANCHES)) for word in call.given.operands[:1]]
    is_a_branch = any(text.startswith(_BRANCHES) for text in call.operands[:1])
    return _unless_merged(call, names, _BRANCHES) if is_a_branch else True


def _delete_branch(call: Call) -> bool | str:
    is_forced = call.given.has("-D") or call.given.has("-f --force")
    return is_forced and _unless_merged(call, call.given.operands, _BRANCHES)


def _move_branch(call: Call) -> str:
    given, operands = call.given, call.operands
    if made := given.values("-B -C --force-create"):
        name, target = made[0].text, operands[0] if operands else "HEAD"
    elif given.has("-M") and operands:
        name, target = operands[-1], operands[0] if len(operands) > 1 else "HEAD"
    else:
        name, target = (*operands, "HEAD", "HEAD")[:2]
    repository = call.repository
    is_in_place = target == "HEAD" and repository and repository.branch() == name
    return "" if is_in_place else _only_there(call, f"refs/heads/{name}", target)


def _fetches_over(call: Call) -> str:
    for refspec in call.operands[1:]:
        source, _, name = refspec.removeprefix("+").partition(":")
        name = name.removeprefix(_BRANCHES)
        is_forced = refspec.startswith("+") or call.given.has("-f --force")
        if is_forced and source and name and (stake := _only_there(call, _BRANCHES + name)):
            return stake
    return ""


def _forces(call: Call) -> bool:
    return call.given.has("-f --force") or any(text[:1] == "+" for text in call.operands[1:])


def _rewrites_shared(call: Call) -> str:
    repository = call.repository
    names = [text.rpartition(":")[2].removeprefix("refs/heads/") for text in call.operands[1:]]
    if not repository:
        return ""
    if call.given.has("--all --branches"):
        return "every branch"
    switched = [each[-1] for each in call.situation.ran_git("checkout", "switch") if each]
    current = switched[-1] if switched else repository.branch()
    branches = [current if name == "HEAD" else name for name in names] or [current]
    return listed([name for name in branches if repository.is_shared(name)], "the shared branch")


def _deletes_remote(call: Call) -> bool | str:
    remote, *refs = call.given.operands or [Word("")]
    named = (
        refs if call.given.has("-d --delete") else [w.after(1) for w in refs if w.text[:1] == ":"]
    )
    repository = call.repository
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
        needs="--hard",
        probe=_reset,
    ),
    Rule(
        "git.branch-delete",
        "delete a branch that is not known to be merged",
        "use `git branch -d`, which refuses unmerged work",
        "git branch",
        needs="-D -d --delete",
        unless="-r --remotes",
        probe=_delete_branch,
    ),
    Rule(
        "git.branch-move",
        "point an existing branch elsewhere",
        "choose a new name for the branch",
        "git branch",
        needs="-f --force -M",
        unless="-D -d --delete",
        probe=_move_branch,
    ),
    Rule(
        "git.branch-replace",
        "point an existing branch elsewhere",
        "choose a new name for the branch",
        "git checkout|switch",
        needs="-B -C --force-create",
        valued="-B -C --force-create",
        probe=_move_branch,
    ),
    Rule(
        "git.fetch-over",
        "point an existing branch elsewhere",
        "fetch without `+` or `--force`, or into a new name",
        "git fetch|pull",
        valued="--depth -j",
        probe=_fetches_over,
    ),
    Rule(
        "git.ref-delete",
        "delete a ref, and the only name for its commits",
        "use `git branch -d`, which refuses unmerged work",
        "git update-ref",
        needs="-d",
        probe=_delete_ref,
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
        needs="--force-with-lease",
        unless="-n",
        valued=_PUSH_VALUES,
        probe=_rewrites_shared,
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
        needs="--mirror --prune",
        unless="-n",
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
