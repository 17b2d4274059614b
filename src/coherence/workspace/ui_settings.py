"""The config's `ui` section: how to build, serve and visit the project's web application."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from coherence.workspace.settings_file import PATH_PATTERN

Text = Annotated[str, Meta(min_length=1)]
Address = Annotated[str, Meta(pattern=PATH_PATTERN)]
Host = Annotated[str, Meta(pattern=r"^(\*\.)?[A-Za-z0-9][A-Za-z0-9.-]*$")]
Framework = Literal["next", "vite", "other"]


class Backend(Struct, frozen=True):
    """A server that the pages need. It runs in a copy of the project, while they are rendered."""

    command: Text
    ready: Text  # A loopback URL that answers once it is up.
    cwd: str = "."


class Ui(Struct, frozen=True, rename="camel"):
    """Commands are shell lines, run in the copy of the application's folder."""

    app: Text = "."
    framework: Framework | None = None
    typecheck: Text | None = None
    build: Text | None = None
    serve: Text | None = None  # Listens on `$PORT`.
    routes: tuple[Address, ...] = ()
    examples: dict[str, Address] = field(default_factory=dict)
    masks: dict[str, tuple[Text, ...]] = field(default_factory=dict)
    backend: Backend | None = None
    login_state: Text | None = None
    allowed_hosts: tuple[Host, ...] = ()  # Which pages may reach, besides loopback.
    env: dict[str, str] = field(default_factory=dict)
    most_routes: Annotated[int, Meta(ge=1)] = 60
