"""Everything that says what a project must keep to, at one moment."""

import os
import posixpath
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from coherence.hosts.registry import HOSTS
from coherence.lexicon.load import lexicon_path, load_lexicon
from coherence.lexicon.model import Ban
from coherence.spec.load import load_specs
from coherence.spec.model import Boundary, Entrance, Invariant, Specs, TrustLevel
from coherence.spec.values import SPEC_SUFFIX
from coherence.weakening.hooks import Hooks, companions, read_hooks
from coherence.workspace.base import KEPT_COMMITS, at_commit
from coherence.workspace.config import Config, load_config
from coherence.workspace.listing import Exclusions
from coherence.workspace.registry import top_of
from coherence.workspace.root import CONFIG_NAME, RECORDS_FOLDER

HOOK_TEXTS = f"{RECORDS_FOLDER}/hooks"


class Rules(Struct, frozen=True, kw_only=True):
    commit: str = ""  # Where the code and the records that go with them are read. Empty: nowhere.
    config: Config
    invariants: tuple[Invariant, ...] = ()
    boundaries: tuple[Boundary, ...] = ()
    entrances: tuple[Entrance, ...] = ()
    trust_levels: tuple[TrustLevel, ...] = ()
    bans: tuple[Ban, ...] = ()
    registry: Config | None = None  # That of an adopted folder's.
    hooks: tuple[Hooks, ...] = ()
    overrides: tuple[str, ...] = ()  # File names.
    # The files in which agents had added a bypass, each with a checksum of every line.
    bypassing: dict[str, frozenset[int]] = {}

    @property
    def is_adopted(self) -> bool:
        """Until then, a config can weaken only what works without a rule."""
        declared = self.invariants or self.entrances or self.bans or self.config.guard.rules
        return bool(declared or self.config.trust.allow or self.config.projects or self.hooks)


def rules_on_disk(root: Path, config: Config, specs: Specs) -> Rules:
    top = top_of(root)
    names = []
    with suppress(FileNotFoundError, NotADirectoryError):
        names = os.listdir(root / HOOK_TEXTS)
    registry = config if top == root else load_config(top)[0]
    is_listed = root.relative_to(top).as_posix() in registry.projects
    return Rules(
        config=config,
        # A registry answers for the hooks, and each of its folders for its own specs.
        invariants=() if config.projects else specs.invariants,
        boundaries=specs.boundaries,
        entrances=specs.entrances,
        trust_levels=specs.trust_levels,
        bans=tuple(load_lexicon(root, config).bans.values()),
        registry=registry if is_listed else None,
        hooks=() if is_listed else read_hooks(root, top),
        overrides=tuple(sorted(name for name in names if name.lower().endswith(".override.md"))),
    )


@lru_cache(maxsize=KEPT_COMMITS)
def rules_at(root: Path, id: str) -> Rules:
    """The few files that hold rules are written out, so that the usual readers can be used."""
    commit, home = at_commit(root, id), root.relative_to(top_of(root))
    specs = [path for path in commit.files if path.endswith(SPEC_SUFFIX)]
    texts = [path for path in commit.files if posixpath.dirname(path) == HOOK_TEXTS]
    settings = [name for h in HOSTS.values() for name in (h.settings, h.local_settings) if name]
    settings += companions()
    at_top = ["../" * len(home.parts) + name for name in (CONFIG_NAME, *settings)]
    contents = commit.read_all({*specs, *texts, *at_top, CONFIG_NAME})
    spelled = os.fsdecode(b"\n".join(contents.values()))
    named = {name for name in set(map(posixpath.basename, commit.folders)) if name in spelled}
    with TemporaryDirectory(prefix="coherence-base-") as folder:
        copy = Path(folder).resolve() / home
        Path(folder, ".git").mkdir()
        # `from:` and `projects` count only folders that exist.
        for name in (".", *(f for f in commit.folders if posixpath.basename(f) in named)):
            (copy / name).mkdir(parents=True, exist_ok=True)
        for path, content in contents.items():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(content)
        config = load_config(copy)[0]
        if (lexicon := lexicon_path(config)) in commit.files:
            (copy / lexicon).parent.mkdir(parents=True, exist_ok=True)
            (copy / lexicon).write_bytes(commit.read(lexicon) or b"")
        exclusions = Exclusions(copy, config.ignore)
        own = [] if config.projects else [path for path in specs if not exclusions.covers(path)]
        if own:  # A boundary names the files that it depends on.
            own += (path for path in commit.files if not path.endswith(SPEC_SUFFIX))
        found = rules_on_disk(copy, config, load_specs(copy, config, own))
    return replace(found, commit=id)
