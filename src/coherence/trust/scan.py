"""Scores one text, or a set of files."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from hashlib import blake2b
from pathlib import Path

from coherence.code.document import Lines
from coherence.code.languages import is_minified, language_of
from coherence.enforcement.classify import is_test_path
from coherence.model.quoting import one_line
from coherence.trust.allowances import Allowances
from coherence.trust.manifests import UnreadableError
from coherence.trust.model import FileTrust, Risk, Trust, Unread, grade_of, score_of, together
from coherence.trust.rules.instructions import INSTRUCTIONS
from coherence.trust.rules.model import Rule, Search
from coherence.trust.rules.secrets import ISSUED
from coherence.trust.rules.table import RULES
from coherence.trust.trees import Match, matches
from coherence.workspace.config import Config
from coherence.workspace.parallel import spread

LARGEST = 2_000_000  # Bytes.
_DEFAULTS = Config()
_AS_BAD_IN_TESTS = ("secret.key", "hidden.", "prompt.", "supply.", "install.")
_UNSEEN = re.compile(
    "[\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0e\ufeff\U000e0000-\U000e01ef]"
)


def score_text(
    path: str,
    text: str | bytes,
    config: Config = _DEFAULTS,
    *,
    strict: bool = False,
    keys: bool = True,
) -> FileTrust:
    """`path` is from the root, chooses the rules and need not exist.

    `strict` honours no allowance. Without `keys`, the slow search for issued keys is left out.
    Raises `UnreadableError` for a manifest that does not parse.
    """
    text = _decoded(text) if isinstance(text, bytes) else text.removeprefix("\ufeff")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    raw = text.encode(errors="replace")
    read_as = "" if _is_minified(path, raw) else path
    found = list(_searched(read_as, text, keys))
    if language := language_of(read_as):
        found += matches(language, path, raw)
    if not found and "trust:" not in text:
        return FileTrust(path, 100, "A")
    allowances = Allowances(path, text.split("\n"), config.trust.allow)
    risks = sorted(_risks(path, raw, found, config, None if strict else allowances))
    counted = tuple(risk for risk in risks if not risk.because)
    score = score_of(counted)
    # In prose such a comment is an example.
    is_checked = keys and not strict and not path.lower().endswith((".md", ".mdx", ".rst"))
    problems = tuple(allowances.problems()) if is_checked else ()
    allowed = tuple(risk for risk in risks if risk.because)
    return FileTrust(path, score, grade_of(score), counted, allowed, problems)


def score_files(
    root: Path, paths: Iterable[str], config: Config = _DEFAULTS, *, strict: bool = False
) -> Trust:
    """Binary files, links and paths that are gone have no score."""
    scanned = spread(partial(_score_file, root, config, strict), sorted(set(paths)))
    results = [result for each in scanned for result in each]
    return together(
        (each for each in results if isinstance(each, FileTrust)),
        (each for each in results if isinstance(each, Unread)),
    )


def has_own_rules(path: str) -> bool:
    """Whether more than keys is sought there."""
    return bool(language_of(path)) or any(rule is not ISSUED for rule, _ in _searches(path))


def _score_file(root: Path, config: Config, strict: bool, path: str) -> list[FileTrust | Unread]:
    try:
        if (file := root / path).is_symlink() or not file.is_file():
            return []
        with file.open("rb") as opened:
            raw = opened.read(LARGEST + 1)
        # A stray NUL must not take a source or instruction file out of the scan.
        if b"\0" in raw[:8000] and not _is_wide(raw) and not has_own_rules(path):
            return []
        if len(raw) > LARGEST:
            return [Unread(path, "it is larger than 2 MB")]
        scored = score_text(path, raw, config, strict=strict)
    except OSError as error:
        return [Unread(path, error.strerror or str(error), is_failure=True)]
    except UnreadableError as error:
        return [Unread(path, str(error), is_failure=True)]
    if _is_minified(path, raw):
        return [scored, Unread(path, "it is minified, so only keys were sought")]
    return [scored]


def _searched(path: str, text: str, keys: bool) -> Iterator[Match]:
    for rule, search in _searches(path):
        offset = done = 0
        for start, end in sorted(search.find(text)) if keys or rule is not ISSUED else ():
            offset, done = offset + len(text[done:start].encode(errors="replace")), start
            stop = offset + len(text[start:end].encode(errors="replace"))
            yield Match(rule, offset, stop, offset, (offset, stop) if rule is ISSUED else None)


def _searches(path: str) -> list[tuple[Rule, Search]]:
    return [pair for files, pairs in _by_files().items() if files.search(path) for pair in pairs]


@cache
def _by_files() -> dict[re.Pattern[str], list[tuple[Rule, Search]]]:
    table: dict[re.Pattern[str], list[tuple[Rule, Search]]] = {}
    for rule in RULES:
        for search in rule.text:
            table.setdefault(re.compile(search.files), []).append((rule, search))
    return table


def _risks(
    path: str, raw: bytes, found: list[Match], config: Config, allowances: Allowances | None
) -> Iterator[Risk]:
    lines, shown = Lines(raw + b"\n "), bytearray(raw)
    for start, end in (match.hidden for match in found if match.hidden):
        shown[start:end] = b"\1" * (end - start)
    is_test = is_test_path(path, config.test_folders)
    # Whoever plants an order in an instruction file could plant the comment too.
    by_comment = not re.search(INSTRUCTIONS, path)
    told: set[tuple[int, str]] = set()
    starts: set[int] = set()
    for rule, start, end, statement, _ in found:
        first, line, last = (lines.point(at)[0] + 1 for at in (statement, start, end))
        is_repeat = rule.cwe == 798 and (line, ISSUED.id) in told
        if is_repeat or (line, rule.id) in told or start in starts:
            continue
        told.add((line, rule.id))
        starts.add(start)
        is_lenient = is_test and not rule.id.startswith(_AS_BAD_IN_TESTS)
        near = dict.fromkeys((line, first, *range(line, min(last, line + 20) + 1)))
        words = b" ".join(re.findall(rb"\w+|[\x80-\xff]+", shown[start:end]))
        yield Risk(
            path,
            line,
            rule.id,
            "low" if is_lenient else rule.severity,
            rule.cwe,
            rule.title,
            rule.fix,
            _excerpt(shown[lines.offset(line - 1) : lines.offset(line)], lines.point(start)[1]),
            blake2b(rule.id.encode() + words, digest_size=8).hexdigest(),
            allowances.reason(rule, near, by_comment) if allowances else "",
        )


def _excerpt(line: bytearray, column: int) -> str:
    text = line[column if column > 120 else 0 :][:10_000].decode(errors="replace")
    text = _UNSEEN.sub(lambda unseen: f"<U+{ord(unseen[0]):04X}>", text)
    return one_line(re.sub("\1+", "[masked]", text), 160)


def _decoded(raw: bytes) -> str:
    return raw.decode("utf-16" if _is_wide(raw) else "utf-8-sig", errors="replace")


def _is_wide(raw: bytes) -> bool:
    return raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _is_minified(path: str, raw: bytes) -> bool:
    return path.endswith((".js", ".mjs", ".cjs")) and is_minified(path, raw)
