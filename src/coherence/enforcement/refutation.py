"""Shows that each check can fail, by staging fake bypasses as if an agent had written them."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec import Struct

from coherence.code.references import References
from coherence.enforcement.classify import Rule, Standing
from coherence.workspace.listing import below

AUTOMATIC, REFUSED, MISSING = "automatic", "refused by the language", "missing"


class Refutation(Struct, frozen=True):
    kind: str
    missed: str = ""  # Why the check is vacuous.


class _Planted(NamedTuple):
    rule: Rule
    path: str
    line: int
    what: str
    first_line: int  # Of its setup.
    is_forbidden: bool  # The language itself should refuse it.


def refute(references: References, rules: Collection[Rule]) -> dict[Rule, Refutation]:
    texts: dict[str, bytes] = {}
    has_packages = any(rule.protected.is_package for rule in rules)
    paths = sorted(references.corpus.sources) if has_packages else []
    planted = [
        fake
        for number, rule in enumerate(rules)
        for fake in _plant(
            references, rule, _module_to_import(rule, paths), f"coherence_fake_{number}", texts
        )
    ]
    found = references.in_texts([rule.protected for rule in rules], texts)
    by_rule = defaultdict(list)
    for fake in planted:
        is_caught = any(
            (ref.path, ref.line) == (fake.path, fake.line)
            and ref.confirmed
            and fake.rule.standing(ref) is Standing.BYPASS
            for ref in found[fake.rule.protected]
        )
        by_rule[fake.rule].append((fake, is_caught))
    refused = _refused(references, [fake for fake in planted if fake.is_forbidden], texts)
    return {rule: _judge(by_rule[rule], rule in refused) for rule in rules}


def _judge(fakes: list[tuple[_Planted, bool]], is_refused: bool) -> Refutation:
    if not fakes:
        return Refutation(MISSING, "no place is left where a reference would count as a bypass")
    for fake, is_caught in fakes:
        if not is_caught and not (fake.is_forbidden and is_refused):
            where = posixpath.dirname(fake.path) or "the root"
            return Refutation(MISSING, f"a {fake.what} staged in {where} went unnoticed")
    return Refutation(REFUSED if is_refused else AUTOMATIC)


def _refused(references: References, fakes: list[_Planted], texts: dict[str, bytes]) -> set[Rule]:
    corpus = references.corpus

    def errors(path: str) -> list[tuple[int, int]]:
        with corpus.staged({path: texts[path]}):
            return corpus.servers.for_file(path).errors(f"{corpus.root}/{path}")

    found = references.retrying(lambda: {p: errors(p) for p in {fake.path for fake in fakes}})
    return {
        fake.rule
        for fake in fakes
        for line, code in found[fake.path]
        if fake.first_line <= line + 1 <= fake.line and code in corpus.language.refusal_codes
    }


def _plant(
    references: References, rule: Rule, module: str, tag: str, texts: dict[str, bytes]
) -> Iterator[_Planted]:
    corpus, target = references.corpus, rule.protected
    declared = corpus.sources[module].declarations_of(target.name)[0] if target.name else None
    places = [_outside(rule, module)]
    if declared and not declared.is_local and rule.standing_at(module) is Standing.BYPASS:
        places.append(module)
    for path in filter(None, places):
        fake = corpus.layout.fake(path, module, declared, tag)
        # Naming a module is no bypass where that is the way to its chokepoint.
        use = "" if any(door.holds_file(module) for door in target.openings) else fake.use
        source = corpus.sources.get(path)
        text = texts.get(path, source.text if source else b"") + b"\n"
        first = len(text.splitlines()) + 1
        texts[path] = text + "\n".join([fake.setup, fake.reexport, use, ""]).encode()
        forbidden = bool(declared and declared.hidden) and (path != module or target.is_member)
        if fake.reexport:
            yield _Planted(rule, path, first + 1, "re-export", first, forbidden)
        if use:
            yield _Planted(rule, path, first + 2, "use", first, forbidden)


def _module_to_import(rule: Rule, paths: list[str]) -> str:
    """The protected file, or the one that best stands for a protected package."""
    target = rule.protected
    return min(
        below(paths, target.path) if target.is_package else [target.path],
        key=lambda path: (
            sum(1 if door.name else 2 for door in target.openings if door.holds_file(path)),
            "/__init__." in path or "/index." in path,
            path.count("/"),
            path,
        ),
    )


def _outside(rule: Rule, module: str) -> str | None:
    """A new file, as near as can be, in which a reference would be a bypass."""
    suffix = ".py" if module.endswith((".py", ".pyi")) else ".ts"
    if module.endswith(("js", "jsx")):
        suffix = ".mjs"
    folder = module
    while folder:
        folder = posixpath.dirname(folder)
        path = posixpath.join(folder, f"coherence_staged{suffix}")
        if rule.standing_at(path) is Standing.BYPASS:
            return path
    return None
