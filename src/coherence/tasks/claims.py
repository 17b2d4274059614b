"""The files that an agent says it changed."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

_VERB = (
    r"(?:updated|changed|modified|edited|created|added|wrote|rewrote|written|fixed|patched"
    r"|deleted|removed|refactored|implemented)"
)
_PATH = r"(?<![\w./@-])[./]*[\w@][\w./@-]*\.[A-Za-z]\w{0,7}(?![\w(/]|\.\w)"
_LIST = rf"{_PATH}(?:(?:,? and |, ){_PATH})*"
_CLAIMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_VERB}:? (?:(?:the|a|new|both|files?) )*({_LIST})",
        rf"\b{_VERB} (?:(?!as |like |that |which |to )[\w()-]+ ){{1,6}}(?:in|to) ({_LIST})",
        rf"({_LIST}) (?:was|were|has been|have been) {_VERB}",
    )
]
_DENIAL = re.compile(r"n['\u2019]t\b|\b(?:not|never|no|nothing|would|should|could|if)\b", re.I)
_HEADING = re.compile(rf"\W*(?:files? {_VERB}|{_VERB}(?: files?)?|changes(?: made)?)\W*", re.I)
_ITEM = re.compile(rf"\s*(?:[-•]|\d+\.)?\s*({_PATH})")
_PRODUCTS = re.compile(r"[A-Z]\w*\.js")  # Such as Node.js.
_SUFFIXES = re.compile(r".*\.(?:py|[cm]?[jt]sx?|md|json|ya?ml|toml|txt|css|html|sql|sh|go|rs)")


def false_claims(words: str, top: Path, cwd: Path, changed: Collection[str]) -> list[str]:
    names = (name.removeprefix(f"{top}/").removeprefix("./") for name in _claimed(words))
    return [
        name
        for name in dict.fromkeys(names)
        if not any(f"/{path}".endswith(f"/{name}") for path in changed)
        and not name.startswith(("/", "../", ".coherence/"))
        and ((cwd / name[:200]).is_file() or _looks_like_a_file(name))
    ]


def _looks_like_a_file(name: str) -> bool:
    return bool(_SUFFIXES.fullmatch(name)) and not _PRODUCTS.fullmatch(name)


def _claimed(words: str) -> Iterator[str]:
    is_listing = False
    for line in re.sub(r"[`*]|\[|\]\([^)]*\)", "", words).splitlines():
        if is_listing and (item := _ITEM.match(line)) and not _DENIAL.search(line):
            yield item[1]
        elif line.strip():
            is_listing = bool(_HEADING.fullmatch(line))
        for clause in re.split(r"[.;!?] |, but ", line[:2000]):
            for found in (found for claim in _CLAIMS for found in claim.finditer(clause)):
                if not _DENIAL.search(clause[: found.end()]):
                    yield from re.findall(_PATH, found[1])
