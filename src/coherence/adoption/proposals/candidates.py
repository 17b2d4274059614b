"""Finds costly things that have one door, and ranks them. A candidate is not yet checked."""

import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from msgspec import Struct

from coherence.adoption.proposals.members import kept_members
from coherence.adoption.proposals.merit import merit, safeguards_of, share_of_class
from coherence.adoption.proposals.stakes import Stake, stakes_in
from coherence.adoption.proposals.usage import Usage, User, is_barrel, top_of_name
from coherence.code.model import DEFAULT
from coherence.code.outline import MODULE
from coherence.code.python.roots import folders_above
from coherence.code.targets import Target

_MOST_DOORS = 3  # Beyond that, their file is the door.
_MOST_FRONTS = 2
_MOST_USERS = 300  # Files. What more of them use has no door.
_NEARLY_ALL = 0.8
_FEWEST_IN_A_FOLDER = 4  # Fewer users share a folder by chance.
_SMALL_PROJECT = 50  # Files. In one that is larger, a single caller shows nothing.
_WIDEST_FOLDER = 0.25  # Of the project's files. A wider door keeps little out.


class Candidate(Struct, frozen=True):
    protected: Target
    doors: tuple[Target, ...]
    stake: Stake
    callers: tuple[str, ...]  # The files beyond the door that rely on it.
    through: int  # How many keep to the door, to set against those that do not.
    score: float
    safeguards: tuple[str, ...] = ()  # What a door that is a few functions is seen to add.


def is_nearly_only(through: int, around: int, stake: Stake, door: Target) -> bool:
    """A client's wrapper is plainly meant as a door. Only the numbers speak for a folder."""
    times = 9 if door.is_package else 3 if stake.is_handle else 4
    return through >= times * around


class Candidates:
    def __init__(self, usage: Usage, sources: Collection[str]) -> None:
        self._usage, self._sources = usage, sources
        self._fewest_callers = 1 if len(sources) < _SMALL_PROJECT else 2
        self._sizes = Counter(folder for path in sources for folder in folders_above(path))

    def among(self, files: Iterable[str]) -> list[Candidate]:
        """The best first."""
        found: list[Candidate] = []
        inner: dict[str, dict[str, Stake]] = defaultdict(dict)
        for path in files:
            with suppress(OSError):  # The check of each proposal reports it.
                stakes = stakes_in(self._usage, path)
                found += (*self._in_file(path, stakes), *self._members(path))
                if stake := _costliest(stakes.values()):
                    inner[posixpath.dirname(path)][path] = stake
        for folder, stakes in inner.items():
            found += self._fronted(folder, stakes) if folder else ()
        return sorted(found, key=lambda each: (-each.score, each.protected.path))

    def _members(self, path: str) -> Iterator[Candidate]:
        usage = self._usage
        for name, stake, users in kept_members(usage, path):
            thing, callers = Target(path, name), sorted(usage.relying_on(users) - {path})
            if len(callers) >= self._fewest_callers:
                worth = 1 if stake.is_handle else min(share_of_class(usage, u) for u in users)
                doors = self._narrowed(Target(path), users, thing)
                score = _score(stake, callers, 0) * worth
                added = () if stake.is_handle else safeguards_of(usage, users)
                yield Candidate(thing, doors, stake, tuple(callers), len(callers), score, added)

    def _fronted(self, folder: str, stakes: dict[str, Stake]) -> Iterator[Candidate]:
        """A package whose costly modules the rest of the project reaches by one or two others."""
        package, importers = Target(folder, is_package=True), self._usage.importers
        members = [path for path in self._sources if path.startswith(f"{folder}/")]
        outside = {
            path: {p for p in importers[path] if not package.holds_file(p)} for path in members
        }
        by_use = sorted(filter(outside.get, members), key=lambda path: -len(outside[path]))
        for count in range(1, _MOST_FRONTS + 1):
            fronts, behind = by_use[:count], by_use[count:]
            around = set().union(*(outside[path] for path in behind))
            callers = sorted(set().union(*(outside[path] for path in fronts)) - around)
            # A barrel that hands the thing out is no door, and nor is a front that never uses it.
            hidden = {
                path: stake
                for path, stake in stakes.items()
                if path not in fronts
                and any(self._usage.users_in([front], path, None) for front in fronts)
            }
            stake = _costliest(hidden.values())
            is_used = len(callers) >= _FEWEST_IN_A_FOLDER
            if (
                stake
                and is_used
                and is_nearly_only(len(callers), len(around), stake, Target(fronts[0]))
            ):
                score = _score(stake, callers, len(around)) * len(hidden) ** 0.25
                doors = tuple(map(Target, sorted(fronts)))
                yield Candidate(package, doors, stake, tuple(callers), len(callers), score)
                return

    def _in_file(self, path: str, stakes: dict[str, Stake]) -> Iterator[Candidate]:
        usage = self._usage
        for name, stake in stakes.items():
            if name != DEFAULT and len(files := usage.files_taking(path, name)) <= _MOST_USERS:
                users = usage.users_in({path, *files}, path, name)
                yield from self._candidate(Target(path, name), stake, users)
        costliest, importers = _costliest(stakes.values()), usage.importers[path]
        is_module = not is_barrel(path) and len(importers) <= _MOST_USERS
        if costliest and is_module and self._door_among(path, importers):
            users = usage.users_in(importers, path, None)
            yield from self._candidate(Target(path), costliest, users)

    def _candidate(self, thing: Target, stake: Stake, users: set[User]) -> Iterator[Candidate]:
        files = {user.path for user in users}
        if not (place := self._door_among(thing.path, files)):
            return
        inside = {user for user in users if place.holds_file(user.path)}
        within = {user.path for user in inside}
        relying = self._usage.relying_on(inside) - files - {thing.path}
        callers = sorted(path for path in relying if not place.holds_file(path))
        around = len(files - within)
        if self._usage.is_named_as_type(thing, beyond=place):
            return  # The door hands out instances, and each annotation of one would be a bypass.
        through = max(len(callers), len(inside) if stake.is_handle else 0)
        if (
            not callers
            or through < self._fewest_callers
            or not is_nearly_only(through, around, stake, place)
        ):
            return
        if worth := merit(self._usage, thing, stake, place, inside):
            score = _score(stake, callers, around) * worth
            doors = self._narrowed(place, inside, thing)
            added = safeguards_of(self._usage, inside) if doors[0].name else ()
            yield Candidate(thing, doors, stake, tuple(callers), through, score, added)

    def _door_among(self, home: str, files: set[str]) -> Target | None:
        """The one file, or the narrowest folder, that holds nearly all of these users."""
        if len(files) == 1:
            return Target(min(files))
        if home in files and len(files) <= _MOST_DOORS:  # A wrapper, and a few who go around it.
            return Target(home)
        held = Counter(folder for path in files for folder in folders_above(path) if folder)
        widest = max(self._sizes[""] * _WIDEST_FOLDER, len(files))
        fitting = [
            folder
            for folder, count in held.items()
            if _FEWEST_IN_A_FOLDER <= count >= _NEARLY_ALL * len(files)
            and self._sizes[folder] <= widest
            # Every module is inside some folder, and only the nearest was chosen for it.
            and folder not in folders_above(home)[1:]
        ]
        if not fitting:
            return None
        # A folder a little wider that leaves nobody out is the better door.
        narrowest = min(map(self._sizes.__getitem__, fitting))
        close = (folder for folder in fitting if self._sizes[folder] <= 2 * narrowest)
        return Target(max(close, key=lambda f: (held[f], len(f))), is_package=True)

    def _narrowed(self, place: Target, users: set[User], thing: Target) -> tuple[Target, ...]:
        """The functions, else the classes, of a door's file, if they are few."""
        if place.is_package or not thing.name:
            return (place,)
        definitions = self._usage.symbols.outline(place.path).definitions
        tops = {top_of_name(user.name) for user in users}
        members = {
            ".".join(name.split(".")[: 2 if definitions[top_of_name(name)].kind == "class" else 1])
            for _, name in users
            if top_of_name(name) in definitions
        }
        is_named = not tops & {MODULE, DEFAULT} and tops <= definitions.keys()
        few = (names for names in (members, tops) if is_named and len(names) <= _MOST_DOORS)
        return tuple(Target(place.path, name) for name in sorted(next(few, ()))) or (place,)


def _costliest(stakes: Iterable[Stake]) -> Stake | None:
    shown = (stake for stake in stakes if stake.shown_by)
    return max(shown, key=lambda each: (each.is_handle, each.cost.weight), default=None)


def _score(stake: Stake, callers: Collection[str], around: int) -> float:
    return stake.cost.weight * math.log2(2 + len(callers)) * (0.8 if around else 1)
