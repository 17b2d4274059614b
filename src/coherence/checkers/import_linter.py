"""import-linter guards a thing when a contract keeps others from importing its module."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from coherence.checkers.checker import Plant
from coherence.checkers.linter_settings import Linter
from coherence.checkers.reading import is_under
from coherence.code.targets import Target

_NAMING = ("protected", "private_modules", "forbidden")


class LinterChecker:
    program = "lint-imports"

    def __init__(self, file: Path, files: Collection[str]) -> None:
        self._linter = Linter(file, files)
        self.code = self._linter.code

    def watched(self, protected: Target, doors: Collection[Target]) -> Iterator[str]:
        names, linter = self.code.names, self._linter
        if protected.is_member or protected.path not in names:
            return
        # It sees only modules, so a ban on one that holds a door tells the two not apart.
        bans = [
            ban
            for contract in linter.contracts
            if contract.type in _NAMING
            for ban in linter.bans(contract)
            if is_under(names[protected.path], ban.target)
            and not all(is_under(names.get(door.path, ""), ban.target) for door in doors)
        ]
        for file in self.code.sources:
            name = names[file]
            for ban in (ban for ban in bans if is_under(name, ban.source)):
                if not any(is_under(name, each) for each in (ban.target, *ban.spared)):
                    yield file
                    break

    def arguments(self, plants: Sequence[Plant]) -> list[str]:
        return ["--no-cache"]

    def refused(self, output: str, plants: Sequence[Plant]) -> set[Plant]:
        """It has no format for programs. A refused import reads `a.b -> c.d (l.3, l.9)`."""
        if not re.search(r"Contracts: \d+ kept", output):
            raise ValueError
        chains = re.findall(r"(\S+)\s+->\s+\S+\s+\((l\.[^)]*)\)", output)
        found = {(name, int(n)) for name, lines in chains for n in re.findall(r"\d+", lines)}
        return {plant for plant in plants if (self.code.names[plant.file], plant.line) in found}
