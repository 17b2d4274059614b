"""Where a title's test is written, and which setup runs it."""

import posixpath
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from wcmatch import glob

from coherence.code.languages import language_of
from coherence.code.python.roots import folders_above
from coherence.enforcement.classify import is_test_path
from coherence.oracles.definitions import Definition, find_definition
from coherence.oracles.titles import function_of
from coherence.workspace.config import Config, TestKeys, listed
from coherence.workspace.root import ancestors

Runner = Literal["configured", "pytest", "manage.py", "vitest", "jest", "node:test"]

_TEST_NAME = re.compile(r"(?:^|[/._-])(?:tests?|specs?)[._-][^/]*$|Tests?\.\w+$")
PYTHON_RUNNERS = ("pytest", "manage.py")
_NOT_TESTS = (".md", ".rst", ".txt", ".json", ".jsonl", ".snap", ".pyi", ".lock")
_PYTEST_HOMES = ("pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
_PYTEST_FILES = ("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml")
_MAY_NAME_PYTEST = re.compile(
    r"pyproject\.toml|tox\.ini|setup\.(cfg|py)|Pipfile|requirements.*\.(txt|in)"
)
_IMPORTS_PYTEST = re.compile(rb"^\s*(?:import|from) pytest\b", re.MULTILINE)
_IMPORTED = re.compile(
    rb"""(?:from|require\()\s*["'](?:@?(vitest|jest)(?:/globals)?|(node:test))["']"""
)
_IN_MANIFEST = (("vitest", rb"\bvitest\b"), ("jest", rb"\bjest\b"), ("node:test", rb" --test\b"))
_LARGEST = 2_000_000  # Bytes. More is data.


class Setup(NamedTuple):
    runner: Runner
    cwd: str  # From the root; "" is the root.
    keys: TestKeys = TestKeys()


class Whereabouts(NamedTuple):
    title: str
    defined: dict[str, Definition]  # By file.
    files: tuple[str, ...]  # Those that define it or, failing that, spell it.

    @property
    def is_marked(self) -> bool:
        return any(definition.mark for definition in self.defined.values())

    @property
    def is_inverted(self) -> bool:
        """Runners report such a test as passing when it fails."""
        return any(definition.mark == "xfail" for definition in self.defined.values())


class Suite:
    """A project's test files."""

    def __init__(self, root: Path, config: Config, files: Collection[str]) -> None:
        self.root, self.config, self._files = root, config, files
        has_own = config.test or config.test_json
        self._configured: list[TestKeys] = [*config.tests, *([config] if has_own else [])]

    def is_test(self, path: str) -> bool:
        is_named = is_test_path(path, self.config.test_folders) or _TEST_NAME.search(path)
        return bool(is_named) and not path.endswith(_NOT_TESTS)

    @cached_property
    def texts(self) -> dict[str, bytes]:
        chosen = {path for path in self._files if self.is_test(path)}
        for keys in self.config.tests:
            chosen.update(p for p in _matching(keys, self._files) if not p.endswith(_NOT_TESTS))
        return {path: text for path in sorted(chosen) if (text := _read(self.root / path))}

    def locate(self, title: str) -> Whereabouts:
        found = ((path, find_definition(title, path, text)) for path, text in self.texts.items())
        defined = {path: definition for path, definition in found if definition}
        spelling = (path for path, text in self.texts.items() if _spells(title, path, text))
        return Whereabouts(title, defined, tuple(defined or spelling))

    def setups_for(self, where: Whereabouts) -> dict[Setup, list[str]]:
        """Each with those of the title's files that it runs. A title in no file goes to all."""
        found: dict[Setup, list[str]] = {}
        for path in where.files:
            if setup := self._setup_of(path):
                found.setdefault(setup, []).append(path)
        if found:
            return found
        commanding = [keys for keys in self._configured if keys.test or keys.test_json]
        every = [_configured(keys) for keys in commanding[:1]] or map(self._setup_of, self.texts)
        return {setup: [] for setup in every if setup}

    def _setup_of(self, path: str) -> Setup | None:
        keys = next((keys for keys in self._configured if _covers(keys, path)), None)
        if keys and (keys.test or keys.test_json):
            return _configured(keys)
        setup = self.detected(path)
        if setup and (cwd := (keys or self.config).cwd):
            return setup._replace(cwd=_folder(cwd))
        return setup

    def detected(self, path: str) -> Setup | None:
        if path.endswith(".py"):
            home = self._nearest(path, ("manage.py",))
            if home in self._django_homes:
                return Setup("manage.py", home)
            return Setup("pytest", self._nearest(path, _PYTEST_HOMES))
        if language_of(path) is None:
            return None
        cwd = self._nearest(path, ("package.json",))
        imported = _IMPORTED.search(self.texts[path])
        named = (imported[1] or imported[2]).decode() if imported else self._manifest_runner(cwd)
        runners: tuple[Runner, ...] = ("vitest", "jest", "node:test")
        return next((Setup(runner, cwd) for runner in runners if runner == named), None)

    @cached_property
    def _django_homes(self) -> set[str]:
        """The folders of Django's `manage.py`, where nothing within or above speaks of pytest."""
        managers = (path for path in self._files if posixpath.basename(path) == "manage.py")
        homes = {posixpath.dirname(p) for p in managers if b"django" in _read(self.root / p)}
        signs = [path for path in self._files if self._speaks_of_pytest(path)] if homes else []
        return {
            home
            for home in homes
            if not any(
                home in folders_above(sign) or _governed_by(sign) in folders_above(f"{home}/_")
                for sign in signs
            )
        }

    def _speaks_of_pytest(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        if _MAY_NAME_PYTEST.fullmatch(name) or posixpath.basename(folder) == "requirements":
            return b"pytest" in _read(self.root / path)
        return name in _PYTEST_FILES or bool(_IMPORTS_PYTEST.search(self.texts.get(path, b"")))

    def _manifest_runner(self, cwd: str) -> str:
        for folder in ancestors(str(self.root / cwd)):
            manifest = _read(Path(folder, "package.json"))
            script = b" ".join(re.findall(rb'"test"\s*:\s*(".*?")', manifest))
            for text in (script, manifest):
                if found := [name for name, form in _IN_MANIFEST if re.search(form, text)]:
                    return found[0]
        return ""

    def _nearest(self, path: str, names: Iterable[str]) -> str:
        homes = (
            f for f in folders_above(path) for name in names if (self.root / f / name).exists()
        )
        return next(homes, "")


def _governed_by(settings: str) -> str:
    folder = posixpath.dirname(settings)
    return posixpath.dirname(folder) if posixpath.basename(folder) == "requirements" else folder


def _configured(keys: TestKeys) -> Setup:
    own = TestKeys(**{name: getattr(keys, name) for name in TestKeys.__struct_fields__})
    return Setup("configured", _folder(keys.cwd or ""), own)


def _folder(cwd: str) -> str:
    return "" if (folder := posixpath.normpath(cwd)) == "." else folder


def _covers(keys: TestKeys, path: str) -> bool:
    if getattr(keys, "files", ()):
        return bool(_matching(keys, [path]))
    if isinstance(keys, Config):  # Its `language` is the project's.
        return True
    language, folder = language_of(path), _folder(keys.cwd or "")
    is_own = not keys.language or not language or language.name in listed(keys.language)
    return is_own and (not folder or path.startswith(f"{folder}/"))


def _matching(keys: TestKeys, paths: Collection[str]) -> list[str]:
    """Globs may start at the root or at the setup's `cwd`. A folder stands for all in it."""
    given = [_folder(pattern) for pattern in listed(getattr(keys, "files", ()))]
    given += [posixpath.join(glob.escape(_folder(keys.cwd or "")), pattern) for pattern in given]
    patterns = [*given, *(f"{pattern}/**" for pattern in given)]
    return glob.globfilter(list(paths), patterns, flags=glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB)


def _spells(title: str, path: str, text: bytes) -> bool:
    """As a whole name or a whole string, and so not as part of a longer title."""
    word = (function_of(title) if title.isidentifier() or "::" in title else title).encode()
    if word not in text:
        return False
    if language_of(path):
        return any(quote + word + quote in text for quote in (b'"', b"'", b"`"))
    return bool(re.search(rb"(?<!\w)%s(?!\w)" % re.escape(word), text))


def _read(path: Path) -> bytes:
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= _LARGEST:
            return path.read_bytes()
    return b""
