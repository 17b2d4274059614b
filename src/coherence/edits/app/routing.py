"""What a framework's conventions say about an application."""

from dataclasses import dataclass, field

from coherence.edits.app.graph import Place
from coherence.edits.app.model import Role, Route


@dataclass
class Routing:
    routes: dict[str, Route] = field(default_factory=dict)  # By pattern.
    shown: dict[str, set[Place]] = field(default_factory=dict)  # Where each pattern's code starts.
    roles: dict[str, Role] = field(default_factory=dict)
    unseen: list[str] = field(default_factory=list)  # Server code that any page may depend on.
    prefix: str = ""  # Of every URL: a base path, or `/#`.
    declarations: dict[str, str] = field(default_factory=dict)  # As in `App`.
    problems: list[str] = field(default_factory=list)
