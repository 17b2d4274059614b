"""The map as values. Folders and files are relative to the root, which is "."."""

from typing import Literal

from msgspec import Struct, field

from coherence.spec.model import TrustLevel
from coherence.spec.status import Status

NO_TRACED_CONTROL = "no traced control"

# Worst first. A `requirement` is stated, and not yet shown to hold.
Standing = Literal["broken", "not run", "requirement", "verified", "none"]
# `wrapper`: it runs before the handler. `interface`: the route passes it from one component
# to another. `inside`: it passes it within one. `totality`: a test names the entrance.
ControlKind = Literal["wrapper", "interface", "inside", "totality"]


class Site(Struct, frozen=True, order=True, gc=False):
    """A place where one component's code takes something from another."""

    file: str
    line: int
    target: str  # The file that it takes from.
    symbol: str  # What it takes. Empty for the whole module.
    resolved: bool = False


class Component(Struct, frozen=True, kw_only=True, rename="camel"):
    folder: str
    title: str
    intent: str = ""
    spec: str | None = None  # None: a package that has no spec.
    owners: tuple[str, ...] = ()
    parent: str | None = None  # The nearest folder above it that is on the map, or was opened.
    inside: int = 0  # How many components opening it would add.
    files: int = 0  # Source files that it stands for, without tests.
    standing: Standing = (
        "none"  # The worst of the rules whose door it holds, or else that it states.
    )
    invariants: tuple[str, ...] = ()  # Addresses, with those of what is folded into it.
    column: int = 0  # The shortest distance from a component where work enters.
    reached: bool = True  # False: no entrance leads here, so its column counts from its callers.
    core: bool = False  # Nearly everything calls it, so routes leave it out.


class Interface(Struct, frozen=True, kw_only=True):
    """What the code of one component takes from another. Tests are left out."""

    source: str = field(name="from")
    target: str = field(name="to")
    sites: int
    resolved: bool  # False: provisional, drawn from the text of imports alone.
    kind: Literal["import", "fetch"] = "import"  # `fetch`: only literal URLs join the two.
    symbols: tuple[str, ...] = ()  # The most used few.
    identifiers: tuple[str, ...] = ()  # Those whose chokepoint is among what is taken.


class Identifier(Struct, frozen=True, kw_only=True):
    """An enforced or required rule, as one mark on the map."""

    label: str  # `C1`, or `X1` if it has a crossing.
    invariant: str  # Its address.
    component: str  # Where to draw it.
    standing: Standing


class Crossing(Struct, frozen=True, kw_only=True):
    entering: str
    reached: str
    identifier: str
    component: str


class Control(Struct, frozen=True, kw_only=True):
    """A rule that a route meets. Only a verified one counts against a gap."""

    kind: ControlKind
    invariant: str
    identifier: str
    verified: bool
    through: tuple[str, ...] = ()  # The symbols that lead to it, as `symbol in file`.


class Hop(Struct, frozen=True, kw_only=True):
    """An interface, as far as one handler uses it."""

    source: str = field(name="from")
    target: str = field(name="to")
    sites: int


class Entrance(Struct, frozen=True, kw_only=True):
    id: str  # Unique, and the same after an edit elsewhere.
    name: str
    kind: str  # As detected, such as `http`; `declared` if only a spec names it.
    file: str  # The handler's.
    line: int
    handler: str  # Empty if it is a whole file.
    component: str
    declared: str | None = None  # Its address in a spec.
    trust: str = "unknown"
    untrusted: bool = True  # Its trust level is marked `(outside)`, or unknown.
    before: tuple[str, ...] = ()  # What the framework runs first, as `symbol in file`.
    route: tuple[str, ...] = ()  # Every component that it reaches, nearest first.
    stops: tuple[str, ...] = ()  # The heaviest path through them, for drawing.
    hops: tuple[Hop, ...] = ()
    traced: bool = False  # False: its route is still to be followed, and it has no gap yet.
    controls: tuple[Control, ...] = ()
    waiver: str = ""  # The reason after `control: none`.
    gap: str | None = None  # NO_TRACED_CONTROL, which asks for a look and proves nothing.
    baselined: bool = False  # Its gap is one that the team has accepted for now.
    callers: tuple[Site, ...] = ()  # Where a front end fetches it by a literal URL.

    @property
    def has_new_gap(self) -> bool:
        return bool(self.gap) and not self.baselined


class Route(Struct, frozen=True, kw_only=True):
    """The entrances that share their stops and trust: one line on the map."""

    id: str
    title: str
    trust: str
    untrusted: bool
    stops: tuple[str, ...]
    entrances: tuple[str, ...]  # Ids.
    gaps: int  # How many of them have no traced control, beyond the baseline.


class Progress(Struct, frozen=True):
    doing: str  # Empty once nothing is left.
    done: int = 0
    total: int = 0


class Map(Struct, frozen=True, kw_only=True, rename="camel"):
    components: tuple[Component, ...]  # By column, then by folder.
    interfaces: tuple[Interface, ...]
    entrances: tuple[Entrance, ...]
    routes: tuple[Route, ...] = ()  # Those that most need a look come first.
    core: tuple[str, ...] = ()  # Folders.
    identifiers: tuple[Identifier, ...] = ()
    crossings: tuple[Crossing, ...] = ()
    trust_levels: tuple[TrustLevel, ...] = ()
    invariants: tuple[Status, ...] = ()  # With their bypasses.
    progress: Progress = Progress("")
    notes: tuple[str, ...] = ()  # What could not be read or confirmed, and why.


class View(Struct, frozen=True):
    """How far folders are unfolded, beyond the default."""

    opened: frozenset[str] = frozenset()  # Their subfolders become components.
    folded: frozenset[str] = frozenset()  # They stand for everything beneath them.
