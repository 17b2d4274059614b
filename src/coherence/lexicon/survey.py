"""Reads a project for its undefined terms."""

from collections.abc import Collection

from coherence.code.languages import language_of
from coherence.enforcement.classify import is_test_path
from coherence.lexicon.coverage import Term, undefined_terms
from coherence.lexicon.load import tool_lexicon
from coherence.lexicon.rulings import not_of_the_domain
from coherence.lexicon.scope import is_generated, is_ours, is_prose, read_text
from coherence.lexicon.terms import Usage, usage_in
from coherence.lexicon.vocabulary import Vocabulary
from coherence.workspace.parallel import spread

_OUR_FORMATS = (".spec.md", ".practice.md")


def survey(vocabulary: Vocabulary, paths: Collection[str] = ()) -> list[Term]:
    tests, root = vocabulary.config.test_folders, vocabulary.root
    files = [
        path
        for path in vocabulary.within(paths)
        if (language_of(path) or is_prose(path)) and is_ours(path) and not is_test_path(path, tests)
    ]
    usages = spread(lambda path: _usage(path, read_text(f"{root}/{path}")), files)
    sources = (path.rpartition(".")[0] for path in vocabulary.files if language_of(path))
    # A folder deep in a project often bears the name of the library that it wraps.
    own = {name for path in sources for name in path.split("/")[:3] if _is_top(path, name)}
    settled = {*not_of_the_domain(vocabulary), root.name}
    written = {path: usage for path, usage in zip(files, usages, strict=True) if usage is not None}
    return undefined_terms(written, vocabulary.lexicon, own, settled)


def _is_top(path: str, name: str) -> bool:
    above = path.partition(name)[0].rstrip("/").rpartition("/")[2]
    return path.startswith(name) or above in ("src", "lib", "packages", "apps", "backend", "server")


def _usage(path: str, raw: bytes) -> Usage | None:
    if is_generated(raw):
        return None
    usage = usage_in(path, raw)
    if not path.endswith(_OUR_FORMATS):
        return usage
    return usage._replace(nouns=frozenset(n for n in usage.nouns if not tool_lexicon().find(n)))
