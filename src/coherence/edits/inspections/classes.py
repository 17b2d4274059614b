"""Classes and `var()`s of tokens that do not exist. They pass a build, and style nothing."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from coherence.edits.app.model import App
from coherence.edits.app.roles import STYLES, is_stylesheet, is_tailwind_config, is_ui_file
from coherence.edits.app.sources import read_source
from coherence.edits.app.utilities import theme_names, utility_of
from coherence.edits.inspections import tailwind
from coherence.edits.inspections.additions import Changed, Spot, added, is_generated
from coherence.edits.inspections.definers import Definers
from coherence.edits.inspections.literals import pieces
from coherence.model.problems import Problem
from coherence.model.quoting import quoted
from coherence.model.spelling import closest
from coherence.workspace.ui_settings import Ui

# With a fallback, a variable need not exist. The second form is `bg-(--x)` or `bg-[--x]`.
_VARIABLE = re.compile(r"(?:var\(\s*|\w-[(\[](?:[\w-]+:)?)(--[\w-]+)\s*[)\]]")
_NAMED = re.compile(r"[a-z]+(?:-[a-z]+)?-[a-zA-Z][a-zA-Z0-9-]*(?<!-)")
# Asking costs a start of Node, and no theme takes these away.
_BUILT_IN = re.compile(
    r".*-(?:auto|full|screen|fit|min|max|px|none|transparent|current|inherit)"
    r"|text-(?:left|center|right|xs|sm|base|lg|xl|balance|pretty|nowrap|ellipsis)"
    r"|font-(?:normal|medium|semibold|bold)|(?:rounded|shadow|max-w)-(?:sm|md|lg|xl)"
    r"|(?:leading|tracking)-(?:tight|normal)|border-(?:[xytrbl]|solid|dashed|dotted)"
    r"|[a-z]+-(?:[xytrblse]|offset|[wh])-\d\w*"
)
_ALSO_WORDS = ("my-", "me-", "top-", "right-", "bottom-", "left-")
_DECLARED = re.compile(r"""(--[\w-]+)(?:\s*:|["'`])""")


def unknown(root: Path, settings: Ui, app: App, changed: Changed) -> list[Problem]:
    """Raises UnavailableError if the application's Tailwind has to be asked and cannot be."""
    own = {
        path: texts
        for path, texts in changed.items()
        if (path in app.imports or is_ui_file(path, settings)) and not is_generated(texts[1])
    }
    definers, removed = Definers(root, app), _removed(app, own)
    defined = {*app.theme, *(token.name for token in app.tokens)}
    new = [spot for spot in added(own, _references) if _may_be_token(app, _name(spot))]
    orphans = set(_references_to(removed, definers)) if removed else set()
    spots = [spot for spot in sorted({*new, *orphans}) if defined.isdisjoint(_meanings(spot))]
    undefined = {name for name in set(map(_name, spots)) if not definers.in_project(name)}
    undefined -= {name for name in undefined - removed if _was_used(name, definers, own)}
    spots = [spot for spot in spots if _name(spot) in undefined]
    if spots:
        spots = _unknown_to_tailwind(root, app, spots)
    if doubtful := {_name(spot) for spot in spots} - {_name(spot) for spot in orphans}:
        cleared = doubtful if definers.is_partial else definers.in_packages(doubtful)
        spots = [spot for spot in spots if _name(spot) not in cleared]
    return [_problem(app, spot, spot in orphans) for spot in spots]


def _references(path: str, text: str, in_any_string: bool = False) -> Iterator[Spot]:
    for piece in pieces(path, text):
        for match in _VARIABLE.finditer(piece.text) if piece.kind != "prose" else ():
            yield piece.spot(path, match.start(), match[1])
        if piece.kind == "classes" or (in_any_string and piece.kind == "string"):
            for word in re.finditer(r"\S+", piece.text):
                utility = utility_of(word[0])
                if _NAMED.fullmatch(utility) and theme_names(utility):
                    yield piece.spot(path, word.start(), word[0])


def _may_be_token(app: App, name: str) -> bool:
    """`my-card` and `top-bar` are likelier to be markers for a script than a spacing."""
    if _BUILT_IN.fullmatch(name) or name.startswith(_ALSO_WORDS):
        return False
    is_spacing = any(each.startswith("--spacing") for each in theme_names(name))
    return not is_spacing or any(each.startswith("--spacing-") for each in app.theme)


def _was_used(name: str, definers: Definers, changed: Changed) -> bool:
    """A variable that the application already relied on is likely a library's."""
    old = (changed[path][0] if path in changed else text for path, text in definers.texts.items())
    return name.startswith("--") and any(f"var({name})" in text for text in old)


def _name(spot: Spot) -> str:
    return spot.text if spot.text.startswith("--") else utility_of(spot.text)


def _meanings(spot: Spot) -> list[str]:
    return [spot.text] if spot.text.startswith("--") else theme_names(_name(spot))


def _removed(app: App, changed: Changed) -> set[str]:
    """The variables and theme entries that the changed files no longer define."""
    presets = {
        each for path in app.imports if is_tailwind_config(path) for each in app.imports[path]
    }

    def defined(path: str, text: str) -> set[str]:
        if not is_stylesheet(path) and path not in presets:
            return set(_DECLARED.findall(text))
        read_as = path if path.endswith(STYLES) else "tailwind.config.ts"
        return {
            each.name for each in read_source(read_as, text.encode(errors="replace")).properties
        }

    before = {name for path, texts in changed.items() for name in defined(path, texts[0])}
    return before - {name for path, texts in changed.items() for name in defined(path, texts[1])}


def _references_to(removed: set[str], definers: Definers) -> Iterator[Spot]:
    endings = {name.rpartition("-")[2] for name in removed}
    for path, text in definers.texts.items():
        if any(f"-{ending}" in text for ending in endings):
            spots = _references(path, text, in_any_string=True)
            yield from (spot for spot in spots if not removed.isdisjoint(_meanings(spot)))


def _unknown_to_tailwind(root: Path, app: App, spots: list[Spot]) -> list[Spot]:
    if not (sheets := tailwind.entries(root, app)):
        return [spot for spot in spots if spot.text.startswith("--")]
    # A prefix such as `tw:` is needed, while an unknown variant is no fault of a token's.
    known = tailwind.known(root, app, sheets, {n for s in spots for n in (s.text, _name(s))})
    return [spot for spot in spots if known.isdisjoint((spot.text, _name(spot)))]


def _problem(app: App, spot: Spot, is_orphan: bool) -> Problem:
    name = _name(spot)
    subject = quoted(f"var({name})" if name.startswith("--") else spot.text)
    if is_orphan:
        message = f"{subject} uses a token that this edit removed or renamed."
        return Problem(spot.file, spot.line, message, "Change this use too, or keep the token.")
    meant = closest(name, set(_alternatives(app, name)))
    hint = f" The closest is {quoted(meant)}." if meant else ""
    message = f"{subject} names a token that does not exist, so it styles nothing."
    return Problem(spot.file, spot.line, message, f"Use one that exists, or define it.{hint}")


def _alternatives(app: App, name: str) -> Iterable[str]:
    if name.startswith("--"):
        return [token.name for token in app.tokens]
    prefix = name.partition("-")[0]
    classes = {f"{prefix}-{entry.split('-', 3)[-1]}" for entry in app.theme}
    return [each for each in classes if not app.theme.keys().isdisjoint(theme_names(each))]
