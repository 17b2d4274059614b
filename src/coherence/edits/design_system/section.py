"""The files of an application's design-system section. Start at `section`."""

import json
import posixpath
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from coherence.edits.app.model import App
from coherence.edits.app.source import GENERATED
from coherence.edits.design_system import vite
from coherence.edits.design_system.data import HistoryEntry, data_module
from coherence.edits.design_system.previews import Shown, preview_of
from coherence.edits.design_system.source import specifier
from coherence.edits.design_system.templating import generated, template
from coherence.model.problems import InputError
from coherence.model.quoting import quoted

__all__ = ["HistoryEntry", "has_section", "section", "section_url", "wiring"]

_SUFFIXES = ("tsx", "jsx", "js", "ts")


def has_section(app: App) -> bool:
    return "generated" in app.roles.values()


def section_url(app: App) -> str:
    """`/design-system`, unless the application has a page of its own there or below."""
    taken = {route.pattern.strip("/").partition("/")[0].lower() for route in app.routes}
    names = chain(["design-system"], (f"design-system-{number}" for number in count(2)))
    return "/" + next(name for name in names if name not in taken)


def section(root: Path, app: App, history: Sequence[HistoryEntry]) -> dict[str, bytes | None]:
    """Every file as it should be now. None is for a generated file that is to go."""
    if app.framework == "next":
        home = posixpath.join(_app_directory(root, app), section_url(app)[1:])
        folder, texts = f"{home}/_coherence", _next_files(root, app, home)
    else:
        mount = _mount(root, app)
        folder, texts = mount.folder, vite.entry_files(root, app, mount, section_url(app))
    previews = [preview_of(root, app, component) for component in app.components]
    directive = '"use client";\n\n' if app.framework == "next" else ""
    texts |= {
        f"{folder}/data.ts": data_module(root, app, previews, history),
        f"{folder}/previews.ts": _previews_module(f"{folder}/previews.ts", previews),
        f"{folder}/stage.tsx": template("stage.tsx"),
        f"{folder}/view.tsx": directive + template("view.tsx"),
        f"{folder}/view.css": template("view.css"),
    }
    if is_typed := (root / app.folder / "tsconfig.json").is_file():
        texts[f"{folder}/types.ts"] = template("types.ts")
    files = dict(generated(path, text, is_typed) for path, text in texts.items())
    for path in files:
        _refuse_to_overwrite(root, path)
    earlier = (path for path, role in app.roles.items() if role == "generated")
    return dict(sorted({**dict.fromkeys(earlier), **files}.items()))


def wiring(root: Path, app: App) -> dict[str, bytes]:
    """What else must change, once, for the section to be served."""
    return {} if app.framework == "next" else vite.wired(_mount(root, app))


def _mount(root: Path, app: App) -> vite.Mount:
    if app.framework != "vite":
        raise InputError(
            "A design-system section can be written for Next.js with the App Router, and for Vite "
            "with React. This application is neither. Its edits are verified without one."
        )
    return vite.find_mount(root, app)


def _app_directory(root: Path, app: App) -> str:
    for name in ("app", "src/app"):  # In Next's own order.
        if (root / app.folder / name).is_dir():
            return posixpath.join(app.folder, name)
    raise InputError("The design-system section needs the App Router, and there is no app folder.")


def _next_files(root: Path, app: App, home: str) -> dict[str, str]:
    found = {f"{home}/page.tsx": template("next-page.tsx")}
    for name in ("route", "page"):
        for suffix in _SUFFIXES:
            _refuse_to_overwrite(root, f"{home}/{name}.{suffix}")
    above = root / posixpath.dirname(home)
    if not any((above / f"layout.{suffix}").is_file() for suffix in _SUFFIXES):
        # Each group or locale has its own root layout, so the section needs one too.
        layout = f"{home}/layout.tsx"
        layouts = {route.layouts[0] for route in app.routes if route.layouts}
        sheets = {file for each in layouts for file in app.imports.get(each, ())}
        lines = (
            f"import {json.dumps(specifier(layout, sheet))};\n"
            for sheet in sorted(sheets)
            if app.roles.get(sheet) == "stylesheet" and ".module." not in sheet
        )
        found[layout] = template("next-layout.tsx", stylesheets="".join(lines))
    return found


def _previews_module(path: str, previews: Sequence[Shown | str]) -> str:
    lines = (
        f"  {{ load: () => import({json.dumps(specifier(path, each.file))})"
        f".then((found) => found.{each.export}), bare: {json.dumps(each.is_bare)} }},\n"
        if isinstance(each, Shown)
        else "  null,\n"
        for each in previews
    )
    return (
        'import type { Preview } from "./types";\n\n// In the order of the components.\n'
        f"export const previews: (Preview | null)[] = [\n{''.join(lines)}];\n"
    )


def _refuse_to_overwrite(root: Path, path: str) -> None:
    file = root / path
    if file.is_file() and GENERATED.encode() not in file.read_bytes().partition(b"\n")[0]:
        raise InputError(
            f"{quoted(path)} is your own file, and the design-system section needs its place. "
            "Move it, then try again. Nothing was written."
        )
