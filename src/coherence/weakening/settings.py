"""What the config, and a project's own hook text, have stopped asking."""

from collections.abc import Collection, Iterable, Iterator
from typing import get_args

from msgspec.structs import replace

from coherence.model.quoting import quoted
from coherence.model.weakenings import Weakening, weakening_id
from coherence.weakening.comparison import Comparison
from coherence.weakening.rules import HOOK_TEXTS
from coherence.workspace.config import Config, Features, Level, config_problem, inherited
from coherence.workspace.git import ignored
from coherence.workspace.listing import Exclusions
from coherence.workspace.registry import is_within, tidy, top_of

LEVELS: tuple[Level, ...] = get_args(Level)  # Lowest first.
# These protect any repository, and `weakening` off would hide that another was turned down.
_NEED_NO_RULE = ("guard", "audit", "freshness", "weakening")


def features_turned_down(comparison: Comparison) -> Iterator[Weakening]:
    was, now = _with_inherited_changes(comparison), comparison.after.config
    for name, key in zip(
        Features.__struct_fields__, Features.__struct_encode_fields__, strict=True
    ):
        old, new = getattr(was.features, name), getattr(now.features, name)
        is_at_work = comparison.before.is_adopted or name in _NEED_NO_RULE
        is_at_work = bool(was.ui) if name == "ui" else is_at_work
        if is_at_work and LEVELS.index(new) < LEVELS.index(old):
            sentence = f"`features.{key}` was turned down from {old} to {new}."
            yield in_config(comparison, "feature", ("features", key), sentence, old, new)


def setting_weakenings(comparison: Comparison) -> Iterator[Weakening]:
    was, now = _with_inherited_changes(comparison), comparison.after.config
    if was.deny_bypass and not now.deny_bypass:
        yield in_config(comparison, "feature", ("denyBypass",), "`denyBypass` was turned off.")
    allowed = {(each.rule, each.path) for each in was.trust.allow}
    for each in (each for each in now.trust.allow if (each.rule, each.path) not in allowed):
        what = f"{quoted(each.rule or '*')} in {quoted(each.path or '.')}"
        sentence = f"`trust.allow` now excuses {what}."
        yield in_config(comparison, "allowance", ("trust", "allow"), sentence, each.rule, each.path)
    for entry in _newly_ignored(comparison, was):
        sentence = f"`ignore` now leaves {quoted(entry)} unchecked."
        yield in_config(comparison, "ignore", ("ignore",), sentence, _path(entry))
    root = comparison.project.root
    if root != top_of(root) or was.projects:
        for folder in _lost(comparison, _searched(was), _searched(now)):
            where = "the whole repository" if folder == "." else quoted(folder)
            sentence = f"`references` no longer has {where} searched for bypasses."
            yield in_config(comparison, "references", ("references",), sentence, _searched(now))
    for folder in _lost(comparison, was.projects, now.projects):
        sentence = f"`projects` no longer lists {quoted(folder)}, so its rules go unchecked."
        yield in_config(comparison, "projects", ("projects",), sentence, folder)
    yield from _overrides(comparison)


def in_config(
    comparison: Comparison, kind: str, key: tuple[str, ...], sentence: str, *meaning: object
) -> Weakening:
    root, (own, at_top) = comparison.project.root, comparison.configs
    return Weakening(
        id=weakening_id(kind, key, *meaning),
        kind=kind,
        file=own if (root / own).exists() else at_top,
        line=config_problem(root, key, "", "").line,
        sentence=sentence,
        subject=".".join(key),
        causes=comparison.configs,
    )


def _with_inherited_changes(comparison: Comparison) -> Config:
    """The earlier config, changed as its registry was: the registry answers for that."""
    before, after, root = comparison.before, comparison.after, comparison.project.root
    if not (before.registry and after.registry):
        return before.config
    changes = {
        key: getattr(after.config, key)
        for key in ("features", "deny_bypass", "references", "trust")
        if all(getattr(side.config, key) == getattr(side.registry, key) for side in (before, after))
    }
    folder = root.relative_to(top_of(root)).as_posix()
    handed_down = inherited(after.registry, Config(), (), folder).ignore
    return replace(before.config, ignore=(*before.config.ignore, *handed_down), **changes)


def _newly_ignored(comparison: Comparison, before: Config) -> list[str]:
    root, after = comparison.project.root, comparison.after.config
    covered = Exclusions(root, before.ignore)
    added = {
        _path(entry): entry
        for entry in after.ignore
        # A bare name matches at any depth, so only a bare name covers it.
        if not covered.covers(_path(entry) if "/" in entry.rstrip("/") else f"*/{_path(entry)}")
    }
    dropped = [_path(entry) for entry in before.ignore if entry not in after.ignore]
    wider = [p for p in added if not any(comparison.was_moved(old, p) for old in dropped)]
    inside = [p for path in wider if ".." not in path.split("/") for p in (path, f"{path}/file")]
    by_git = {path.removesuffix("/file") for path in ignored(root, inside)}
    tracked = {part for p in comparison.old_files for part in p.split("/")} if by_git else set()
    return [added[p] for p in wider if p not in by_git or p.rpartition("/")[2] in tracked]


def _path(entry: str) -> str:
    return entry.removeprefix("./").strip("/")


def _searched(config: Config) -> list[str]:
    if isinstance(config.references, str):
        return ["."] if config.references == "repository" else []
    return sorted(map(tidy, config.references))


def _lost(comparison: Comparison, before: Iterable[str], after: Collection[str]) -> list[str]:
    """The folders that are still there, and no longer within a listed one."""
    top = top_of(comparison.project.root)
    lost = [folder for folder in before if not any(is_within(folder, kept) for kept in after)]
    return [
        folder
        for folder in lost
        if (top / folder).is_dir() and not any(comparison.was_moved(folder, new) for new in after)
    ]


def _overrides(comparison: Comparison) -> Iterator[Weakening]:
    known = {name.lower() for name in comparison.before.overrides}
    for name in (name for name in comparison.after.overrides if name.lower() not in known):
        yield Weakening(
            id=weakening_id("override", name.lower()),
            kind="override",
            file=f"{HOOK_TEXTS}/{name}",
            sentence="This new override replaces what agents are told at that event.",
            subject=name.lower(),
        )
