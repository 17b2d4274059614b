"""The `ui` settings that an edit is held to. They may tighten meanwhile, and never loosen."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from coherence.edits.model import Edit, Flaw
from coherence.workspace.ui_settings import Ui


class Terms(NamedTuple):
    """As the config has them now."""

    settings: Ui
    loosened: Callable[[], tuple[str, ...]]  # Their weakenings that no person has approved.


def take_up(edit: Edit, terms: Terms) -> list[Flaw]:
    """Adopts what lets more pages be seen, and warns of any other change."""
    was, now = edit.settings, terms.settings
    if now.login_state and not was.login_state:
        edit.baseline.pages.clear()
    edit.settings = replace(
        was,
        examples=now.examples | was.examples,
        login_state=was.login_state or now.login_state,
        most_routes=max(was.most_routes, now.most_routes),
    )
    if edit.settings != now:
        message = "The `ui` settings have changed, but this edit keeps those that it began with."
        return [Flaw("settings", message, "To use them, roll it back and begin again.")]
    if edit.loosened:
        edit.loosened = terms.loosened()  # A person may have approved since.
    return []


def unapproved(weakening: str) -> str:
    return f"{weakening} No person has approved that (`coherence approve`)."
