"""What `hooks install` needs of the file that it writes, whatever that file's format."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from coherence.hosts.marks import is_ours, is_posthogs
from coherence.hosts.splice import Address
from coherence.model.limits import SETTINGS, TooLargeError
from coherence.workspace.atomic import replace_file
from coherence.workspace.bounded import bytes_within


class Entry(Struct, frozen=True):
    event: str
    group: int
    position: int
    command: str

    @property
    def group_address(self) -> Address:
        return ("hooks", self.event, self.group)


class HookFile(ABC):
    """Changes stay in memory until `save`. One that cannot be read raises InputError when made."""

    owns = staticmethod(is_ours)

    @staticmethod
    def replaces(command: str) -> bool:
        return is_ours(command) or is_posthogs(command)

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.name = name
        self.path = folder / name
        self._stored = stored(self.path)

    @abstractmethod
    def entries(self, wanted: Callable[[str], bool] | None = None) -> list[Entry]:
        """Ours, or those whose command is `wanted`."""

    @abstractmethod
    def holds(self, entry: Entry, command: str) -> bool:
        """Whether the entry is exactly what `install` writes for the command."""

    @abstractmethod
    def departures(self, entry: Entry) -> str:
        """What, besides its command, could keep the entry from running as installed."""

    def switched_off_by(self) -> str:
        """The setting in this file that keeps the host from running our hooks, if there is one."""
        return ""

    def empty_containers(self) -> dict[str, str]:
        """The text of each empty place that `install` would fill, for `uninstall` to put back."""
        return {}

    @abstractmethod
    def install(self, events: Iterable[str], command: str) -> None: ...

    @abstractmethod
    def uninstall(self, once_empty: Mapping[str, str]) -> None: ...

    @abstractmethod
    def save(self) -> bool:
        """Whether anything changed."""


def stored(path: Path) -> bytes | None:
    try:
        return bytes_within(SETTINGS, path) if path.exists() else None
    except TooLargeError as error:
        raise error.in_file(str(path)) from None


def plain(content: bytes | None) -> str:
    """The text of a file of ours, however git or an editor has saved it."""
    lines = (content or b"").decode("utf-8-sig", "replace").splitlines()
    return "\n".join(map(str.rstrip, lines)).strip("\n") + "\n"


def put(folder: Path, name: str, content: bytes | None) -> bool:
    """Whether the file changed. None deletes it, and the folders that this leaves empty."""
    path = folder / name
    if content == stored(path):
        return False
    if content is not None:
        replace_file(path, content)
        return True
    path.unlink()
    with suppress(OSError):
        for parent in Path(name).parents[:-1]:
            (folder / parent).rmdir()
    return True
