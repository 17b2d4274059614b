"""The project's settings, as `coherence.config.json` declares them."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, Struct, field

from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.model.spelling import suggest
from coherence.workspace.root import CONFIG_NAME
from coherence.workspace.settings_file import SettingsFile

Level = Literal["off", "note", "enforce"]
Language = Literal["typescript", "python", "rust", "go"]
Positive = Annotated[float, Meta(gt=0)]
Name = Annotated[str, Meta(min_length=1)]
OneOrMore = Name | tuple[Name, ...]

# Read and validated, so that a project's file loads, but nothing acts on them.
_KEYS_WITHOUT_EFFECT = frozenset(
    {
        *("lexicon", "wellKnown", "lexiconSources", "interfaceBudget"),
        *("test", "testMatch", "testSkip", "testJson", "testFilterForm", "tests"),
        *("references", "projects", "peers", "plugins", "languages"),
    }
)


class Features(Struct, frozen=True, rename="camel"):
    chokepoints: Level = "enforce"
    journal: Level = "enforce"
    work: Level = "enforce"
    practices: Level = "enforce"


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
    tests: tuple[TestSetup, ...] = ()
    references: Literal["project", "repository"] | tuple[Name, ...] = "project"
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
            for folder in (*_listed(setup.test_dir), *_listed(setup.test_dirs))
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
            f"language {name}" for name in ("rust", "go") if name in _listed(self.language)
        ]


def load_config(root: Path) -> tuple[Config, list[Problem]]:
    """The settings that could be read, and a problem for each that could not."""
    file = SettingsFile(root, CONFIG_NAME)
    config = file.read(Config)
    _check_language(file, config, config, ())
    for index, setup in enumerate(config.tests):
        _check_language(file, config, setup, ("tests", index))
    return config, sorted(file.problems)


def config_problem(root: Path, key: tuple[str | int, ...], message: str, fix: str) -> Problem:
    """For a setting whose fault shows only against the project's files."""
    file = SettingsFile(root, CONFIG_NAME)
    file.read(Config)
    return Problem(CONFIG_NAME, file.line_of(key), message, fix)


def _check_language(
    file: SettingsFile, config: Config, keys: TestKeys, at: tuple[str | int, ...]
) -> None:
    known = [*get_args(Language), *(config.languages or ())]
    for name in _listed(keys.language):
        if name not in known:
            file.report(
                (*at, "language"), f"Unknown language {quoted(name)}.", suggest(name, known)
            )


def _listed(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value
