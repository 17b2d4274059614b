"""What a project's specs declare."""

from typing import Literal

from msgspec import Struct

from coherence.model.problems import Problem


class Thing(Struct, frozen=True):
    """A value of `protects:` or one door of `chokepoint:`, as written and as understood."""

    text: str
    kind: Literal["symbol", "module", "package", "prose"]
    name: str = ""  # `symbol` or `Class.member`; empty unless the kind is symbol.
    path: str = ""  # As written, without "./" or a closing slash; empty for a bare symbol.


class ChokepointForm(Struct, frozen=True):
    protects: Thing
    doors: tuple[Thing, ...]
    origin: str  # The `from:` text that applies.
    origin_by: Literal["bullet", "config", "default"]
    exempt: tuple[str, ...]  # Root-relative folders whose references are exempt; "." is the root.


class Boundary(Struct, frozen=True):
    """A header line: what a folder or file `depends on`, or what it `exposes`."""

    component: str
    file: str
    line: int
    path: str  # The component's folder, or one file.
    is_facade: bool
    items: tuple[str, ...]  # Paths from the root or, for a facade, dotted patterns.
    is_inverted: bool  # `anything but` the items.

    @property
    def name(self) -> str:
        kind, subject = "facade" if self.is_facade else "dependencies", self.path
        if subject == self.component:
            return f"declared {kind}"
        return f"{kind} of {subject.removeprefix(f'{self.component}/')}"

    @property
    def address(self) -> str:
        return f"{self.component}/{self.name}"

    @property
    def is_open(self) -> bool:
        return self.is_inverted and not self.items

    @property
    def verb(self) -> str:
        return "exposes" if self.is_facade else "depends on"

    @property
    def text(self) -> str:
        listed = ", ".join(self.items)
        return f"anything{listed and ' but '}{listed}" if self.is_inverted else listed or "nothing"


class Crossing(Struct, frozen=True):
    entering: str
    reached: str


class Refuted(Struct, frozen=True):
    """A person's account of a break. It proves nothing."""

    broke: str
    result: str
    date: str


class Answer(Struct, frozen=True):
    """One `checklist:` line. Exactly one of `declared_as` and `dismissed` is set."""

    shape: str
    declared_as: str = ""
    dismissed: str = ""


class Invariant(Struct, frozen=True, kw_only=True):
    component: str  # The component's folder; "." for the root.
    name: str
    sentence: str
    file: str
    line: int
    because: str = ""
    chokepoint: ChokepointForm | None = None
    boundary: Boundary | None = None  # Then it stands for a header line, and is no bullet.
    via: str = ""
    over: str = ""
    crossing: Crossing | None = None
    entrances: tuple[str, ...] | None = None  # Addresses. None: unanswered; empty: `none`.
    refuted: tuple[Refuted, ...] = ()
    kinds: tuple[str, ...] | None = None  # None: unanswered; empty: `none`.
    checklist: tuple[Answer, ...] = ()
    unless: str = ""
    peer: str = ""

    @property
    def address(self) -> str:
        return f"{self.component}/{self.name}"

    @property
    def title(self) -> str:
        return title_of(self.component, self.name)

    @property
    def forms(self) -> tuple[str, ...]:
        declared = {
            "chokepoint": self.chokepoint,
            "totality oracle": self.via,
            "boundary": self.boundary,
        }
        return tuple(form for form, value in declared.items() if value)

    @property
    def is_searched(self) -> bool:
        """Whether it is checked against the code itself, at each edit."""
        return bool(self.chokepoint or self.boundary)

    @property
    def enforces(self) -> tuple[str, ...]:
        """What a run records so that the bullet is recognised under another name."""
        doors = ", ".join(door.text for door in self.chokepoint.doors) if self.chokepoint else ""
        marks = {"chokepoint": doors, "via": self.via}
        return tuple(f"{key} {value}" for key, value in marks.items() if value)


def title_of(component: str, name: str) -> str:
    """For a message. Every component's boundaries have the same names."""
    is_boundary = name.startswith(("declared dependencies", "declared facade"))
    return f"{name} of {component}" if is_boundary and component != "." else name


class Component(Struct, frozen=True):
    folder: str
    file: str
    title: str
    intent: str
    owners: tuple[str, ...]


class TrustLevel(Struct, frozen=True):
    name: str
    meaning: str
    outside: bool


class Entrance(Struct, frozen=True, kw_only=True):
    component: str
    name: str
    sentence: str
    file: str
    line: int
    handler: Thing | None = None
    trust: str = ""  # As declared, or derived from the crossings at the handler.
    guard: Thing | None = None
    uncontrolled: str = ""  # The reason after `control: none`.

    @property
    def address(self) -> str:
        return f"{self.component}/{self.name}"


class Unfilled(Struct, frozen=True, order=True):
    """A value that still holds a `<placeholder>`."""

    file: str
    line: int
    key: str


class Specs(Struct, frozen=True):
    invariants: tuple[Invariant, ...]
    problems: tuple[Problem, ...]
    components: tuple[Component, ...] = ()
    boundaries: tuple[Boundary, ...] = ()
    trust_levels: tuple[TrustLevel, ...] = ()
    entrances: tuple[Entrance, ...] = ()
    unfilled: tuple[Unfilled, ...] = ()
    without_effect: tuple[str, ...] = ()  # Syntax that was read, and that nothing acts on.
