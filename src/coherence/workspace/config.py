"""The project's settings, as `coherence.config.json` declares them."""

import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.workspace.registry import sort_out, top_of
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.settings_file import SettingsFile
from coherence.workspace.ui_settings import Ui

Level = Literal["off", "note", "enforce"]
Language = Literal["typescript", "python", "rust", "go"]
Positive = Annotated[float, Meta(gt=0)]
Name = Annotated[str, Meta(min_length=1)]
OneOrMore = Name | tuple[Name, ...]

# Read and validated, so that a project's file loads, but nothing acts on them.
_KEYS_WITHOUT_EFFECT = frozenset(
    {
        "lexiconSources",
        *("peers", "plugins", "languages"),
    }
)


_NEVER_INHERITED = frozenset(
    {"name", "entry_dir", "lexicon", "projects", "plugins", "artifacts", "trust", "ui"}
)
# Setting one of these in an adopted folder replaces them all.
_TEST_GROUP = frozenset(
    {"test", "test_match", "test_skip", "test_json", "test_filter_form", "tests", "cwd"}
)


class Features(Struct, frozen=True, rename="camel"):
    chokepoints: Level = "enforce"
    journal: Level = "enforce"
    work: Level = "enforce"
    practices: Level = "enforce"
    weakening: Level = "enforce"
    lexicon: Level = "enforce"
    guard: Level = "enforce"
    audit: Level = "enforce"
    freshness: Level = "enforce"
    memory: Level = "enforce"
    ui: Level = "enforce"


class Artifacts(Struct, frozen=True):
    """Globs. The last that matches a path decides, and one that starts with `!` says no."""

    track: tuple[Name, ...] = ()
    strict: tuple[Name, ...] = ()


class Permission(Struct, frozen=True, omit_defaults=True):
    command: str = ""
    rule: str = ""
    because: str = ""


class GuardRule(Struct, frozen=True):
    command: str = ""
    because: str = "its config refuses this command"
    instead: str = ""
    needs: tuple[Name, ...] = ()
    unless: tuple[Name, ...] = ()
    id: str = ""


class Guard(Struct, frozen=True):
    allow: tuple[Permission, ...] = ()
    rules: tuple[GuardRule, ...] = ()


class TrustAllowance(Struct, frozen=True):
    rule: str = ""
    path: str = ""
    because: str = ""


class TrustSettings(Struct, frozen=True):
    allow: tuple[TrustAllowance, ...] = ()


class InterfaceBudget(Struct, frozen=True):
    seconds: Positive = 600
    memory_mb: Positive = field(default=12288, name="memoryMB")


class TestKeys(Struct, frozen=True, kw_only=True, rename="camel"):
    """The keys that the config shares with each of its `tests` setups."""

    language: OneOrMore = ()
    test: OneOrMore | None = None
    test_match: str | None = None
    test_skip: str | None = None
    test_json: OneOrMore | None = None
    test_filter_form: Literal["regex", "pytest"] = "regex"
    test_dir: OneOrMore = ()
    test_dirs: OneOrMore = ()
    cwd: str | None = None


Keys = TypeVar("Keys", bound=TestKeys)


class TestSetup(TestKeys, frozen=True, kw_only=True):
    files: OneOrMore = ()


class Config(TestKeys, frozen=True, kw_only=True):
    schema: str = field(default="", name="$schema")
    name: str = ""
    entry_dir: Name = "."
    ignore: tuple[Name, ...] = ()
    chokepoint_from: Name = "anywhere"
    deny_bypass: bool = False
    python_environment: Name | None = None
    features: Features = field(default_factory=Features)
    guard: Guard = field(default_factory=Guard)
    trust: TrustSettings = field(default_factory=TrustSettings)
    artifacts: Artifacts = field(default_factory=Artifacts)
    ui: Ui | None = None
    tests: tuple[TestSetup, ...] = ()
    references: Literal["project", "repository"] | tuple[Name, ...] = "repository"
    lexicon: Name = "lexicon.json"
    well_known: tuple[Name, ...] = ()
    interface_budget: InterfaceBudget = field(default_factory=InterfaceBudget)
    latency_budget: Positive = 3
    telemetry: bool | None = None
    projects: tuple[Name, ...] = ()
    lexicon_sources: dict[str, Any] | None = None
    peers: dict[str, Any] | None = None
    plugins: dict[str, Any] | None = None
    languages: dict[str, Any] | None = None

    @property
    def test_folders(self) -> frozenset[str]:
        named = {
            folder.removeprefix("./").strip("/")
            for setup in (self, *self.tests)
            for folder in (*listed(setup.test_dir), *listed(setup.test_dirs))
        }
        return frozenset({"__tests__", "test", "tests", *named})

    @property
    def without_effect(self) -> list[str]:
        """What the project set that this version does not act on."""
        default = Config()
        keys = [
            key
            for name, key in zip(self.__struct_fields__, self.__struct_encode_fields__, strict=True)
            if key in _KEYS_WITHOUT_EFFECT and getattr(self, name) != getattr(default, name)
        ]
        return keys + [
            f"language {name}" for name in ("rust", "go") if name in listed(self.language)
        ]


def load_config(root: Path, text: str | None = None) -> tuple[Config, list[Problem]]:
    """The settings that could be read, and a problem for each that could not.

    `text` stands in for the file's.
    """
    file = SettingsFile(root, CONFIG_NAME)
    config = file.read(Config, text)
    _check_language(file, config, config, ())
    _check_patterns(file, config, ())
    for index, setup in enumerate(config.tests):
        _check_language(file, config, setup, ("tests", index))
        _check_patterns(file, setup, ("tests", index))
    for index, rule in enumerate(config.guard.rules):
        if not rule.command.strip():
            file.report(("guard", "rules", index), "This rule has no command.", 'Add "command".')
    if (top := top_of(root)) == root:
        config = replace(config, projects=tuple(_usable_projects(file, root, config)))
    else:
        if config.projects:
            fix = "Move `projects` to the config at the top of the repository."
            file.report(("projects",), "Only the top config can list projects.", fix)
        registry, folder = load_config(top)[0], root.relative_to(top).as_posix()
        config = replace(config, projects=())
        if folder in registry.projects:
            config = inherited(registry, config, file.keys(), folder)
    return config, sorted(file.problems)


def inherited(registry: Config, own: Config, keys_set: Collection[str], folder: str) -> Config:
    """An adopted folder's settings. `keys_set` are those in its own file, in lower case."""
    names = {name for name in Config.__struct_fields__ if name.replace("_", "") in keys_set}
    if names & _TEST_GROUP:
        names |= _TEST_GROUP
    else:
        back = posixpath.relpath(".", folder)

        def rebased(keys: Keys) -> Keys:
            return replace(keys, cwd=keys.cwd and posixpath.join(back, keys.cwd))

        registry = replace(rebased(registry), tests=tuple(map(rebased, registry.tests)))
    merged = replace(registry, **{name: getattr(own, name) for name in names | _NEVER_INHERITED})
    paths = [entry.removeprefix("./").lstrip("/") for entry in registry.ignore]
    ignore = [entry for entry in registry.ignore if "/" not in entry.rstrip("/")]
    ignore += [p.removeprefix(folder) for p in paths if p.rstrip("/").startswith(f"{folder}/")]
    return replace(
        merged, ignore=(*ignore, *own.ignore), well_known=(*registry.well_known, *own.well_known)
    )


def _usable_projects(file: SettingsFile, top: Path, config: Config) -> Iterator[str]:
    for index, (folder, fault) in enumerate(sort_out(top, config.projects)):
        if fault:
            file.report(("projects", index), fault, "Correct the entry, or take it out.")
        else:
            yield folder


def config_problem(root: Path, key: tuple[str | int, ...], message: str, fix: str) -> Problem:
    """For a setting whose fault shows only against the project's files."""
    file = SettingsFile(root, CONFIG_NAME)
    file.read(Config)
    return Problem(CONFIG_NAME, file.line_of(key), message, fix)


def _check_language(
    file: SettingsFile, config: Config, keys: TestKeys, at: tuple[str | int, ...]
) -> None:
    known = [*get_args(Language), *(config.languages or ())]
    for name in listed(keys.language):
        if name not in known:
            file.report(
                (*at, "language"), f"Unknown language {quoted(name)}.", suggest(name, known)
            )


def _check_patterns(file: SettingsFile, keys: TestKeys, at: tuple[str | int, ...]) -> None:
    for key, pattern in (("testMatch", keys.test_match), ("testSkip", keys.test_skip)):
        try:
            re.compile(pattern or "")
        except re.error as error:
            file.report((*at, key), f"`{key}` is no regular expression: {error}.", "Correct it.")


def listed(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value
