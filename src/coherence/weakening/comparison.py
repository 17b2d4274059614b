"""Earlier rules beside the present ones, with the code that each refers to."""

from contextlib import suppress
from functools import cached_property
from zlib import crc32

from msgspec.structs import replace

from coherence.code.languages import language_of
from coherence.code.sources import Source
from coherence.code.targets import Target
from coherence.enforcement.anchors import Unresolved, resolve
from coherence.enforcement.project import Project
from coherence.spec.model import Thing
from coherence.weakening.rules import Rules
from coherence.workspace.base import Commit, at_commit
from coherence.workspace.registry import is_within, top_of
from coherence.workspace.root import CONFIG_NAME


class Comparison:
    def __init__(self, project: Project, before: Rules, after: Rules, patient: bool = True) -> None:
        self.patient = patient  # Whether to wait for every file to be searched.
        self.project, self.before, self.after = project, before, after
        self.commit: Commit | None = None
        if before.commit:
            self.commit = at_commit(project.root, before.commit)
        self.rests_on_code = False  # The answer may change with any source file.

    @cached_property
    def old_files(self) -> frozenset[str]:
        return self.commit.files if self.commit else frozenset()

    @cached_property
    def configs(self) -> tuple[str, str]:
        """The project's own, and the one at the top of the repository."""
        depth = len(self.project.root.relative_to(top_of(self.project.root)).parts)
        return CONFIG_NAME, "../" * depth + CONFIG_NAME

    def old_text(self, path: str) -> bytes:
        return (self.commit and path in self.old_files and self.commit.read(path)) or b""

    def new_text(self, path: str) -> bytes:
        with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return (self.project.root / path).read_bytes()
        return b""

    def locate(self, thing: Thing, component: str) -> Target | None:
        """What it names in the working tree, by the project's own paths."""
        self.rests_on_code, project = True, self.project
        found = resolve(project.code, thing, component, project.config.test_folders, project.extent)
        if isinstance(found, Unresolved):
            return None
        return replace(found.target, path=project.extent.to_own(found.target.path))

    def existed(self, target: Target) -> bool:
        if not target.name:
            return target.path in self.old_files or self._was_folder(target.path)
        language = language_of(target.path)
        with suppress(SyntaxError, ValueError):
            text = language.decode(self.old_text(target.path)) if language else b""
            return bool(
                language and Source(target.path, text, language).declarations_of(target.name)
            )
        return False

    def was_moved(self, old: str, new: str) -> bool:
        """Whether the one file or folder is gone, and the other has come in its stead."""
        self.rests_on_code = True
        is_new = new not in self.old_files and not self._was_folder(new)
        was_there = old in self.old_files or self._was_folder(old)
        if not (is_new and was_there):
            return False
        if not (self.project.root / old).exists():
            return True
        # A move leaves behind what git ignores.
        left = (path for path in self.old_files if is_within(path, old))
        return not any((self.project.root / path).exists() for path in left)

    def _was_folder(self, path: str) -> bool:
        return bool(self.commit and path in self.commit.folders)


def line_sums(text: bytes) -> frozenset[int]:
    """Enough to know a file under another name, without keeping its text."""
    return frozenset(crc32(line) for line in map(bytes.strip, text.splitlines()) if line)
