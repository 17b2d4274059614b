"""What the installed libraries declare, as far as a search of their text can tell."""

import re
import sys
import sysconfig
from functools import cache
from pathlib import Path

from coherence.code.python.environment import find_environment

_PYTHON_MEMBER = re.compile(rb"\n[ \t]+(?:def |async def |self\.)?(\w+) ?[(=:]")
_SCRIPT_MEMBER = re.compile(rb"(\w+)[?!]?[(<:]")


class Libraries:
    def __init__(self, root: Path, python_environment: str | None) -> None:
        self._root = root
        environment = find_environment(root, python_environment)
        self.sites = sorted(environment.glob("lib/*/site-packages")) if environment else []

    def declares(self, importer: str, package: str, member: str) -> bool:
        """Whether a class of the package has such a member. False if it is not installed."""
        if importer.endswith((".py", ".pyi")):
            is_standard = package in sys.stdlib_module_names
            sites = [Path(sysconfig.get_path("stdlib"))] if is_standard else self.sites
            found = (_members(site / package, "*.py", _PYTHON_MEMBER) for site in sites)
        else:
            name = "/".join(package.split("/")[: 2 if package.startswith("@") else 1])
            folders = [above / "node_modules" for above in (self._root / importer).parents]
            homes = [folder / each for folder in folders for each in (name, f"@types/{name}")]
            found = (_members(home, "*.d.ts", _SCRIPT_MEMBER) for home in homes if home.is_dir())
        return any(member.encode() in members for members in found)


@cache
def _members(package: Path, files: str, pattern: re.Pattern[bytes]) -> frozenset[bytes]:
    paths = [*package.rglob(files), *package.parent.glob(package.name + files[1:])]
    return frozenset(name for path in paths for name in pattern.findall(path.read_bytes()))
