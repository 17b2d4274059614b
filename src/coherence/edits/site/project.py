"""The application, and how its programs are found and run in a copy."""

import os
import re
import shutil
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from posixpath import join
from typing import Any

import pyjson5

from coherence.edits.site.contents import Contents
from coherence.model.problems import UnavailableError
from coherence.model.quoting import clean_lines
from coherence.workspace.processes import Running, running_tree
from coherence.workspace.ui_settings import Framework, Ui

_EDITION = 1  # Raised when the same inputs come to be built differently.
_STEADY = {"TZ": "UTC", "LANG": "C.UTF-8", "NO_COLOR": "1", "BROWSER": "none"}
_NO_TELEMETRY = dict.fromkeys(
    [f"{tool}_TELEMETRY_DISABLED" for tool in ("NEXT", "NUXT", "ASTRO", "GATSBY", "TURBO")]
    + ["DO_NOT_TRACK", "DISABLE_TELEMETRY", "CHECKPOINT_DISABLE"],
    "1",
)
# The caller's own mode, locale or npm script would steer the application's.
_NOT_INHERITED = re.compile(r"NODE_ENV|FORCE_COLOR|INIT_CWD|LC_.*|npm_(package|lifecycle)_.*")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_STACK_FRAME = re.compile(r"\s+at .*(node_modules/|node:|<anonymous>|ignore-listed).*")


@dataclass(frozen=True)
class Project:
    top: Path  # Of the worktree, all of which is copied.
    root: Path
    app: str  # From `top`; empty if it is `top`.
    cache: Path
    settings: Ui
    framework: Framework

    def in_app(self, name: str) -> str:
        return join(self.app, name)

    def conditions(self) -> tuple[object, ...]:
        """What decides a result besides the files."""
        shown = {n: v for n, v in os.environ.items() if n.startswith(("NEXT_PUBLIC_", "VITE_"))}
        node = os.path.realpath(shutil.which("node") or "/")
        variables = sorted((shown | self.settings.env).items())
        return _EDITION, self.app, self.framework, variables, node, os.stat(node).st_mtime_ns

    def installed(self, copy: Path, path: str) -> Path | None:
        """A path under the nearest `node_modules` that has it."""
        return next(filter(Path.exists, (f / path for f in self._package_folders(copy))), None)

    def program(self, copy: Path, name: str) -> str:
        if found := self.installed(copy, f".bin/{name}"):
            return str(found)
        raise UnavailableError(not_installed(name))

    def environment(self, copy: Path, inherited: dict[str, str]) -> dict[str, str]:
        """As in a script of the application's package.json."""
        env = {name: text for name, text in inherited.items() if not _NOT_INHERITED.fullmatch(name)}
        programs = [str(folder / ".bin") for folder in self._package_folders(copy)]
        env["PATH"] = os.pathsep.join([*programs, env.get("PATH", os.defpath)])
        manifest = copy / self.app / "package.json"
        facts = parse_json(manifest.read_bytes() if manifest.is_file() else None)
        env |= {f"npm_package_{n}": str(facts[n]) for n in ("name", "version") if n in facts}
        return env | _STEADY | _NO_TELEMETRY | self.settings.env

    def _package_folders(self, copy: Path) -> list[Path]:
        return [
            copy / folder / "node_modules" for folder in (Path(self.app), *Path(self.app).parents)
        ]

    def read_json(self, contents: Contents, name: str) -> dict[str, Any]:
        return parse_json(contents.read(self.in_app(name)))

    def as_the_users(self, copy: Path, output: str) -> str:
        """Without colours, and with paths as the user knows them."""
        root = copy / self.root.relative_to(self.top)
        plain = uncoloured(output).replace(f"file://{copy}", str(copy))
        return plain.replace(f"{root}/", "").replace(str(copy), os.path.relpath(copy, root))

    def last_lines(self, copy: Path, output: str, most: int = 40) -> str:
        lines = clean_lines(self.as_the_users(copy, output[-200_000:]))
        telling = [line[:300] for line in lines if line and not _STACK_FRAME.fullmatch(line)]
        return "\n".join(telling[-most:])


def start(
    command: list[str] | str, cwd: Path, env: dict[str, str]
) -> AbstractContextManager[Running]:
    """A string is a shell line."""
    words = ["/bin/sh", "-c", command] if isinstance(command, str) else command
    return running_tree(words, cwd, env, is_tethered=True)


def not_installed(program: str) -> str:
    return f"`{program}` is not in the application's node_modules. Install its packages."


def uncoloured(output: str) -> str:
    return _COLOUR.sub("", output)


def parse_json(content: bytes | None) -> dict[str, Any]:
    """Empty if it is malformed: the tool that owns the file will say how."""
    try:
        value = pyjson5.decode((content or b"{}").decode("utf-8-sig"))
    except (ValueError, pyjson5.Json5Exception):
        return {}
    return value if isinstance(value, dict) else {}
