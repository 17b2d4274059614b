"""Searches of files that have no tree here: manifests, workflows and shell scripts."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from coherence.trust.rules.model import Span

Find = Callable[[str], Iterator[Span]]

_AT_INSTALL = ("preinstall", "install", "postinstall")
_DEPENDENCIES = ("dependencies", "devDependencies", "optionalDependencies")
_FETCHING_LINE = r"(?m)^(?:.*\\\r?\n){0,50}?.*\b(?:curl|wget)\s(?:.*\\\r?\n)*.*"
_BEFORE_COMMAND = r"^\s*(?:RUN\s+(?:--\S+\s+)*|(?:-\s+)?run:\s*|-\s+|[@-]+)"
_ANYONES_TEXT = (
    r"\$\{\{\s*github\.(?:head_ref|event\.[\w.*\[\]]*\.(?:title|body|message|page_name"
    r"|head_branch|head\.(?:ref|label)|author\.(?:name|email)))\s*(?:\}\}|\|\|)"
)


class UnreadableError(Exception):
    """The file is not what its name says, so its rules did not run."""


def spans(pattern: str) -> Find:
    return lambda text: (found.span() for found in re.finditer(pattern, text))


def settings_lines(pattern: str, unless: str = "") -> Find:
    """Matches outside `#` comments, in a file that does not hold `unless`."""

    def find(text: str) -> Iterator[Span]:
        for start, end in () if unless and unless in text else spans(pattern)(text):
            before = text[text.rfind("\n", 0, start) + 1 : start]
            if not re.search(r"(?:^|\s)#|^\s*;", before):
                yield start, end + len(text[end : end + 200].partition("\n")[0])

    return find


def install_scripts(pattern: str, published_only: bool = False) -> Find:
    def find(text: str) -> Iterator[Span]:
        if not (published_only and _package(text).get("private")):
            names = _AT_INSTALL if published_only else (*_AT_INSTALL, "prepare")
            yield from (at for k, at in _entries(text, "scripts", pattern) if k in names)

    return find


def dependencies(pattern: str) -> Find:
    return lambda text: (at for part in _DEPENDENCIES for _, at in _entries(text, part, pattern))


def piped_downloads(text: str) -> Iterator[Span]:
    if "curl" not in text and "wget" not in text:
        return
    from coherence.guard.families.downloads import runs_a_download
    from coherence.shell.script import parse

    for line in re.finditer(_FETCHING_LINE, text):
        written = re.sub(_BEFORE_COMMAND, "", line[0].replace("\r", ""))
        # The line may open or close a block that is not in it.
        written = re.sub(r"^\s*(?:if|then|else|do)\s|;\s*(?:then|do)\s*$", "", written)
        if any(map(runs_a_download, parse(written, "").commands)):
            fetcher = re.search(r"\b(?:curl|wget)\s", line[0])
            yield line.start() + (fetcher.start() if fetcher else 0), line.end()


def pasted_into_scripts(text: str) -> Iterator[Span]:
    if re.search(_ANYONES_TEXT, text):
        for key, start, end in _scalars(text):
            if key in ("run", "script"):
                yield from (f.span() for f in re.compile(_ANYONES_TEXT).finditer(text, start, end))


def untrusted_checkouts(text: str) -> Iterator[Span]:
    if any(settings_lines(r"\bpull_request_target\b")(text)):
        for key, start, end in _scalars(text):
            if key == "ref" and re.search(
                r"pull_request\.head|head_ref|refs/pull", text[start:end]
            ):
                yield start, end


def _package(text: str) -> dict[str, Any]:
    try:
        package = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"it is not valid JSON ({error})") from error
    return package if isinstance(package, dict) else {}


def _entries(text: str, section: str, pattern: str) -> Iterator[tuple[str, Span]]:
    entries = _package(text).get(section)
    for key, value in entries.items() if isinstance(entries, dict) else ():
        if isinstance(value, str) and re.search(pattern, value):
            opening = max(text.find(f'"{section}"'), 0)
            entry = re.compile(rf'"{re.escape(key)}"\s*:\s*"(?:[^"\\]|\\.)*"').search(text, opening)
            yield key, entry.span() if entry else (opening, opening + 1)


def _scalars(text: str) -> Iterator[tuple[str, int, int]]:
    """Each scalar of a YAML text that has a key, and where it stands."""
    import yaml

    try:
        tokens = list(yaml.scan(text, yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise UnreadableError("it is not valid YAML") from error
    for key, colon, value in zip(tokens, tokens[1:], tokens[2:], strict=False):
        start, end = value.start_mark, value.end_mark
        if isinstance(key, yaml.ScalarToken) and isinstance(colon, yaml.ValueToken):
            assert start and end
            yield key.value, start.index, end.index
