"""Which files are tracked artifacts, and which of those are strict."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from pathlib import Path

from coherence.model.limits import YAML, TooLargeError
from coherence.model.problems import Problem
from coherence.model.quoting import one_line, quoted
from coherence.workspace.bounded import bounded_yaml, bytes_within
from coherence.workspace.config import Config, config_problem
from coherence.workspace.root import RECORDS_FOLDER

# Not globs: translating those took a tenth of a second in every new process.
_DEFAULTS = re.compile(
    r"(^|/)((claude(\.local)?|agents(\.override)?|gemini|decisions)\.md"
    r"|(plan|task|spec|runbook|skill)\.md|[^/]*\.(spec|practice)\.md)(/|\Z)"
    r"|(^|/)(docs/(specs|plans|brainstorms)|\.claude/rules"
    r"|\.(agents|claude|codex|gemini|opencode)/(skills?|commands?|prompts))/",
    re.IGNORECASE,
)
# agent-coherence's lists of what to track, what not to, and what is strict.
PEER_LISTS = tuple(f"{RECORDS_FOLDER}/{n}.yaml" for n in ("tracked", "ignored", "strict_mode"))
_GLOB_FIX = "Write a path or a glob from the project's root, such as rfc/**/*.md."


class Tracking(IntEnum):
    NONE = 0
    TRACKED = 1
    STRICT = 2


class Policy:
    """For the paths from one project's root. The config has the last word."""

    def __init__(self, config: Config, peer_lists: Iterable[list[str]] = ([], [], [])) -> None:
        tracked, ignored, strict = peer_lists
        own = config.artifacts
        self.level = config.features.freshness
        self._track = [escaped(config.lexicon), *tracked, *(f"!{p}" for p in ignored)]
        self._track += [*(p for p in own.strict if not p.startswith("!")), *own.track]
        self._strict = [*strict, *own.strict]
        self._known: dict[tuple[str, Tracking | None], Tracking] = {}

    def of(self, path: str, inherited: Tracking | None = None) -> Tracking:
        """In an adopted folder, what the top makes of a path takes the place of the defaults."""
        if (found := self._known.get((path, inherited))) is None:
            usual = bool(_DEFAULTS.search(path) if inherited is None else inherited)
            found = Tracking.NONE
            if _selects(self._track, path, usual):
                is_strict = _selects(self._strict, path, inherited is Tracking.STRICT)
                found = Tracking.STRICT if is_strict else Tracking.TRACKED
            self._known[path, inherited] = found
        return found


def load_policy(root: Path, config: Config) -> tuple[Policy, list[Problem]]:
    problems: list[Problem] = []
    lists = [list(_read_list(root, name, problems)) for name in PEER_LISTS]
    for key in ("track", "strict"):
        for index, entry in enumerate(getattr(config.artifacts, key)):
            if fault := why_unusable(entry):
                problems.append(config_problem(root, ("artifacts", key, index), fault, _GLOB_FIX))
    return Policy(config, lists), problems


def _selects(entries: Sequence[str], path: str, otherwise: bool) -> bool:
    return next((not e.startswith("!") for e in reversed(entries) if covers(e, path)), otherwise)


def covers(entry: str, path: str) -> bool:
    pattern = _compiled(entry)
    return bool(pattern and pattern.match(path))


def escaped(path: str) -> str:
    """The glob that matches only this path."""
    return re.sub(r"[?\[\]{}]|^!", r"\\\g<0>", path).replace("*", "[*]")


def unescaped(entry: str) -> str:
    return re.sub(r"\\([?\[\]{}!])", r"\1", entry).replace("[*]", "*")


def why_unusable(entry: str) -> str:
    if ".." in _tidy(entry).split("/") or not _tidy(entry):
        return f"{quoted(entry)} names nothing within the project."
    return "" if _compiled(entry) else f"{quoted(entry)} has too many alternatives."


def _tidy(entry: str) -> str:
    """A backslash before a letter or a star is Windows' separator."""
    text = re.sub(r"\\(?=[\w*.])", "/", entry.strip().removeprefix("!"))
    return text.removeprefix("./").strip("/")


@lru_cache(maxsize=4096)
def _compiled(entry: str) -> re.Pattern[str] | None:
    """In any letter case. A folder stands for all that is in it."""
    if not (text := _tidy(entry)):
        return None
    if not re.search(r"[*?\[{\\]", text):
        return re.compile(re.escape(text) + r"(/|\Z)", re.IGNORECASE)
    from wcmatch import glob  # Slow to import.

    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE | glob.IGNORECASE
    try:
        return re.compile("|".join(glob.translate([text, f"{text}/**"], flags=flags)[0]))
    except Exception:  # wcmatch does not export its error for braces that expand too far.
        return None


def _read_list(root: Path, name: str, problems: list[Problem]) -> Iterator[str]:
    if not (root / name).exists():
        return
    import yaml

    fix = 'Write one quoted glob a line, as in: - "rfc/**/*.md"'
    try:
        # Nodes, not values: a folder named `2024` or `no` stays text.
        text = bytes_within(YAML, root / name).replace(b"\t", b" ")
        documents = list(yaml.compose_all(bounded_yaml(text)))
    except TooLargeError as error:
        problems.append(Problem(name, 1, f"None of it applies: {error}.", fix))
        return
    except (yaml.YAMLError, OSError) as error:
        line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
        cause = one_line(str(getattr(error, "problem", error)))
        problems.append(Problem(name, line, f"Not valid YAML ({cause}); none of it applies.", fix))
        return
    for document in documents:
        if not isinstance(document, yaml.SequenceNode):
            if document.value:
                problems.append(Problem(name, 1, "This is not a list; none of it applies.", fix))
            continue
        for node in document.value:
            is_text = isinstance(node, yaml.ScalarNode)
            if is_text and not node.value:
                continue
            if fault := why_unusable(node.value) if is_text else "This entry is not a glob.":
                problems.append(Problem(name, node.start_mark.line + 1, fault, fix))
            else:
                yield node.value.strip()
