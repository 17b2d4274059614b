"""Gives an empty folder a Next.js application with a welcome page."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from coherence.hosts.hook_file import put
from coherence.model.problems import UnavailableError
from coherence.model.quoting import one_line
from coherence.workspace.git import git, is_repository
from coherence.workspace.processes import run_tree, unwinding_on_signals

NEXT, SHADCN = "16.4.3", "4.24.1"
_CREATE = (
    "--ts --tailwind --eslint --app --empty --no-src-dir --import-alias @/* --use-npm "
    "--disable-git --no-agents-md --no-agent-feedback --no-react-compiler --yes"
)
_PATIENCE = 900
_NOT_CONTENT = {".git", ".DS_Store"}
# By default npm tries for over a minute before it says that a registry is out of reach.
_VARIABLES = {
    "npm_config_fetch_retry_mintimeout": "1000",
    "npm_config_fetch_retry_maxtimeout": "4000",
}
_UNREACHABLE = re.compile(r"\bE(CONN\w+|NOTFOUND|AI_AGAIN|TIMEDOUT|\w+UNREACH)\b")
_SYSTEM_FONTS = "ui-sans-serif, system-ui, sans-serif"
_WELCOME = {"app/layout.tsx": "layout.tsx", "app/page.tsx": "page.tsx"}
_THEME = {"app/globals.css": "globals.css"}
_SCAFFOLD = {
    ".gitignore": "gitignore",
    "postcss.config.mjs": "postcss.config.mjs",
    "package.json": "package.json.in",
    "tsconfig.json": "tsconfig.json.in",
}


def is_empty(folder: Path) -> bool:
    return set(os.listdir(folder)) <= _NOT_CONTENT


def create_starter(root: Path, app: str, report: Callable[[str], object]) -> list[str]:
    """Returns what is still owed. Until it is whole, the folder stays as it was."""
    folder = root / app
    name = re.sub(r"[^a-z0-9]+", "-", folder.name.lower()).strip("-") or "web"
    with unwinding_on_signals(), tempfile.TemporaryDirectory(dir=folder, prefix=".") as scratch:
        draft = Path(scratch, "starter")  # It refuses many names, such as those with capitals.
        report("Running create-next-app")
        command = [f"create-next-app@{NEXT}", draft.name, *_CREATE.split()]
        if failure := _npx(command, draft.parent):
            shutil.rmtree(draft, ignore_errors=True)
            _write(draft, _SCAFFOLD | _THEME)
            owed = [
                f"create-next-app could not run ({failure}), so a minimal starter was written. "
                f"Run `npm install` once npm reaches its registry, then `{_shadcn_hint()}`."
            ]
        else:
            report("Running shadcn init")
            owed = _add_shadcn(draft)
        _write(draft, _WELCOME)  # Also drops shadcn's Google font, which no offline build has.
        for manifest in draft.glob("package*.json"):
            text = manifest.read_text("utf-8")
            manifest.write_text(
                text.replace('"name": "starter"', f'"name": {json.dumps(name)}'), "utf-8"
            )
        shutil.rmtree(draft / ".next", ignore_errors=True)
        for entry in draft.iterdir():
            entry.rename(folder / entry.name)
    if not is_repository(root):
        git(root, "init", "--quiet")
    return owed


def _add_shadcn(draft: Path) -> list[str]:
    before = _sources(draft)
    if failure := _npx([f"shadcn@{SHADCN}", "init", "--defaults", "--yes", "--no-monorepo"], draft):
        for name in {*before, *_sources(draft)}:  # It leaves half of its work behind.
            put(draft, name, before.get(name))
        _write(draft, _THEME)
        return [
            f"shadcn init could not run ({failure}), so the starter has a plain theme and no "
            f"shadcn components. To add them later, run `{_shadcn_hint()}`."
        ]
    sheet = draft / "app/globals.css"
    sheet.write_text(
        sheet.read_text("utf-8").replace(
            "--font-sans: var(--font-sans)", f"--font-sans: {_SYSTEM_FONTS}"
        ),
        "utf-8",
    )
    return []


def _shadcn_hint() -> str:
    return f"npx shadcn@{SHADCN} init"


def _npx(arguments: list[str], folder: Path) -> str:
    """Why it failed. Empty if it did not."""
    variables = _VARIABLES | os.environ | {"NEXT_TELEMETRY_DISABLED": "1", "NO_COLOR": "1"}
    try:
        done = run_tree(["npx", "--yes", *arguments], folder, _PATIENCE, variables)
    except UnavailableError:
        return "npx was not found: install Node.js"
    if done.status is None:
        return f"it did not end within {_PATIENCE} seconds"
    if done.status == 0:
        return ""
    if code := _UNREACHABLE.search(done.output):
        return f"it cannot reach its registry: {code[0]}"
    said = re.split("Suggestion:|You can also try", done.output)[0]  # The rest is stock advice.
    last_lines = " ".join(said.strip().splitlines()[-3:])
    return one_line(re.sub(r"\?\S+", "", last_lines)) or "it gave no reason"


def _sources(folder: Path) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if name not in ("node_modules", ".next"))
        found |= {
            os.path.relpath(p, folder): p.read_bytes() for p in (Path(parent, n) for n in names)
        }
    return found


def _write(folder: Path, templates: dict[str, str]) -> None:
    for name, template in templates.items():
        put(folder, name, (files(__package__) / "starter_files" / template).read_bytes())
