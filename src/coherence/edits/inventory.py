"""What an agent should know of the application before it declares an edit."""

from collections import Counter

from msgspec import Struct

from coherence.edits import upkeep
from coherence.edits.app.ids import id_of
from coherence.edits.app.model import Component, Route, Token
from coherence.edits.app.read import read_app
from coherence.edits.changes import Timeline, is_of_app
from coherence.edits.model import Summary
from coherence.edits.pixels.browser import find_browser
from coherence.edits.store import Store
from coherence.workspace.ui_settings import Framework, Ui


class Inventory(Struct, frozen=True, kw_only=True, rename="camel"):
    folder: str
    framework: Framework
    has_browser: bool
    renders: bool
    pages: tuple[Route, ...]
    layouts: list[str]
    components: tuple[Component, ...]
    tokens: tuple[Token, ...]
    imports: dict[str, tuple[str, ...]]
    duplicate_ids: list[str]
    next_id: str
    open_edit: Summary | None
    changed_outside: list[str]
    problems: tuple[str, ...]


def take_inventory(store: Store, settings: Ui) -> Inventory:
    app, unfinished = read_app(store.root, settings), store.unfinished()
    own = (*unfinished.declared, *unfinished.generated) if unfinished else ()
    end = next((edit.end for edit in store.latest(2) if edit.end), unfinished and unfinished.past)
    changed = [change.path for change in Timeline(store.root, end).changes()] if end else []
    ids = Counter(each.id for each in app.components if each.id)
    return Inventory(
        folder=app.folder or ".",
        framework=app.framework,
        has_browser=find_browser() is not None,
        renders=store.renders(),
        pages=app.routes,
        layouts=sorted(path for path, role in app.roles.items() if role == "layout"),
        components=app.components,
        tokens=app.tokens,
        imports={p: used for p, used in app.imports.items() if app.roles.get(p) != "generated"},
        duplicate_ids=sorted(id for id, count in ids.items() if count > 1),
        next_id=next(iter(unfinished.free_ids if unfinished else ()), "")
        or id_of(upkeep.highest_id(store, app) + 1),
        open_edit=unfinished.summary if unfinished else None,
        changed_outside=[p for p in changed if p not in own and is_of_app(p, settings, app.reach)],
        problems=app.problems,
    )
