"""The lines around a site."""

import posixpath

from coherence.code.codebase import is_code
from coherence.code.languages import language_of
from coherence.model.problems import InputError
from coherence.model.quoting import quoted
from coherence.model.secrets import find_secrets
from coherence.practices.model import PRACTICE_SUFFIX
from coherence.scope.sources import Sources
from coherence.scope.view import Query, View, number
from coherence.spec.values import SPEC_SUFFIX
from coherence.workspace.root import CONFIG_NAME

# Other files hold no site, and may hold a secret of a form that masking does not know.
_BESIDE_CODE = (SPEC_SUFFIX, PRACTICE_SUFFIX, CONFIG_NAME, ".gitignore")
_LARGEST, _LONGEST_LINE = 4_000_000, 400
_AROUND = 40


def read(sources: Sources, query: Query) -> dict[str, object]:
    lines, line = lines_of(sources, query.get("file", "")), number(query, "line", 1)
    line = min(line, len(lines))
    numbers = range(max(1, line - _AROUND), min(len(lines), line + _AROUND) + 1)
    return {"lines": [(n, lines[n - 1]) for n in numbers]}


def lines_of(sources: Sources, file: str) -> list[str]:
    """Of a file in the project, or in the part of its repository that its rules search."""
    extent, tree = sources.project.extent, sources.project.search.tree
    path = posixpath.normpath(extent.to_searched(file))
    # The tree follows a link that leads out of it, for the sake of what imports it.
    is_own = path in tree.followed and (tree.root / path).resolve().is_relative_to(tree.root)
    if not (is_own and extent.covers(path)):
        raise InputError(f"{quoted(file)} is not a file of this project.")
    if not (is_code(path) or path.endswith(_BESIDE_CODE)):
        raise InputError("Scope opens only source, specs, practices and the config.")
    if tree.followed[path].size > _LARGEST:
        raise InputError(f"{quoted(file)} is too large to show. Open it in your editor.")
    raw = (tree.root / path).read_bytes()
    try:
        raw = language.decode(raw) if (language := language_of(path)) else raw
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise InputError(f"{quoted(file)} cannot be decoded: {error}.") from error
    text = b"\n".join(raw.splitlines()).decode("utf-8-sig", errors="replace")
    lines = _masked_in_place(text).split("\n")
    return [line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…" for line in lines]


def _masked_in_place(text: str) -> str:
    """The whole text, since part of a key is not recognised. Lines keep their numbers."""
    pieces, done = [], 0
    for kind, start, end in find_secrets(text):
        pieces += [text[done:start], f"[masked {kind}]", "\n" * text.count("\n", start, end)]
        done = end
    return "".join(pieces) + text[done:]


VIEW = View("source", None, read, is_held=False)
