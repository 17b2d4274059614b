"""What a project's tsconfig and package.json files say about non-relative imports."""

import os
import posixpath
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pyjson5

Aliases = dict[str, list[str]]  # A pattern of `paths` -> root-relative targets.
CONFIG = re.compile(r"(?:^|/)[tj]sconfig[^/]*\.json$")
ENDING = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
_BUILT = re.compile(r"^(?:dist|build|lib|out|esm|cjs|types)/(?:(?:esm|cjs|es|types|dts|src)/)?")


def join(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


class Projects:
    def __init__(self, root: Path, files: Collection[str]) -> None:
        self._root, self._files = root, files
        named = sorted(path for path in files if path.endswith(".json"))
        self.configs = {path: self._read(path) for path in named if CONFIG.search(path)}
        self._packages = {
            posixpath.dirname(path): self._read(path)
            for path in named
            if posixpath.basename(path) == "package.json"
        }
        self._by_name: dict[str, str] = {}
        for folder in sorted(self._packages, key=len):
            self._by_name.setdefault(str(self._packages[folder].get("name", "")), folder)
        self._by_name.pop("", None)
        self._options = {path: self._inherited(path, ()) for path in self.configs}
        self._workspace = dict(entry for name in self._by_name for entry in self._exports(name))
        self.has_workspace = len(self._packages) > 1
        self._aliases: dict[str, Aliases] = {}

    def aliases_of(self, config: str) -> Aliases:
        """A config's own aliases, with `baseUrl` and workspace packages turned into more."""
        options = self._options[config]
        base = options.get("baseUrl", options.get("pathsBase", ""))
        own = {
            pattern: [join(base, target) for target in targets if isinstance(target, str)]
            for pattern, targets in options.get("paths", {}).items()
            if isinstance(targets, list)
        }
        if "baseUrl" in options:
            own.setdefault("*", []).append(join(base, "*"))
        return self._workspace | self._private_imports(posixpath.dirname(config)) | own

    def aliases_near(self, folder: str) -> Aliases:
        """Every alias that may apply to the files of a folder."""
        if folder not in self._aliases:
            configs = [path for path in self.configs if posixpath.dirname(path) == folder]
            found = self.aliases_near(posixpath.dirname(folder)) if folder and not configs else {}
            found = (found or self._workspace) | self._private_imports(folder)
            for config in configs:
                found |= self.aliases_of(config)
            self._aliases[folder] = found
        return self._aliases[folder]

    def existing(self, stem: str) -> str | None:
        """The source file that a path without a suffix names."""
        spellings = (base + suffix for base in (stem, join(stem, "index")) for suffix in SUFFIXES)
        return next((path for path in spellings if path in self._files), None)

    def sources_of(self, path: str) -> list[str]:
        """Where the source of a possibly built file may be, without suffixes; likeliest first."""
        stem = ENDING.sub("", path)
        found = []
        for config, options in self._options.items():
            for key in ("declarationDir", "outDir"):
                if stem.startswith(f"{options.get(key)}/"):
                    folder = posixpath.dirname(config)
                    roots = (
                        [options["rootDir"]]
                        if "rootDir" in options
                        else [join(folder, "src"), folder]
                    )
                    found += [join(root, stem.removeprefix(options[key] + "/")) for root in roots]
        package = self._package_of(posixpath.dirname(path))
        if package is not None and _BUILT.match(inner := stem.removeprefix(package + "/")):
            found += [join(package, root, _BUILT.sub("", inner)) for root in ("src", "")]
        return [*found, stem]

    def _package_of(self, folder: str) -> str | None:
        while folder and folder not in self._packages:
            folder = posixpath.dirname(folder)
        return folder if folder in self._packages else None

    def _exports(self, name: str) -> Iterator[tuple[str, list[str]]]:
        folder = self._by_name[name]
        manifest = self._packages[folder]
        exports = manifest.get("exports")
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            entries = [manifest.get(key) for key in ("source", "types", "module", "main")]
            exports = {".": [exports, *entries, "src/index", "index"], "./*": ["*", "src/*"]}
        for subpath, conditions in exports.items():
            if targets := self._targets(folder, conditions):
                yield name + subpath[1:], targets

    def _private_imports(self, folder: str) -> Aliases:
        package = self._package_of(folder)
        imports = None if package is None else self._packages[package].get("imports")
        if package is None or not isinstance(imports, dict):
            return {}
        found = {pattern: self._targets(package, value) for pattern, value in imports.items()}
        return {pattern: targets for pattern, targets in found.items() if targets}

    def _targets(self, folder: str, conditions: object) -> list[str]:
        stems = [
            stem for leaf in _leaves(conditions) for stem in self.sources_of(join(folder, leaf))
        ]
        found: list[str | None] = []
        for stem in stems:
            patterns = [stem + ending for ending in (".ts", ".tsx", "/index.ts", "")]
            found += patterns if "*" in stem else [self.existing(stem)]
            found += [stem] if stem.endswith(".css") and stem in self._files else []
        return list(dict.fromkeys(filter(None, found)))

    def _inherited(self, config: str, seen: tuple[str, ...]) -> dict[str, Any]:
        """The options that name paths, through `extends`, made root-relative."""
        content, folder = self._read(config), posixpath.dirname(config)
        options: dict[str, Any] = {}
        for parent in _leaves(content.get("extends")):
            if (path := self._extended(folder, parent)) and path not in seen:
                options |= self._inherited(path, (*seen, config))
        own = content.get("compilerOptions")
        own = own if isinstance(own, dict) else {}
        here = os.path.relpath(posixpath.dirname((*seen, config)[0]) or ".", folder or ".")
        for key in ("baseUrl", "outDir", "rootDir", "declarationDir"):
            if isinstance(own.get(key), str):
                options[key] = join(folder, own[key].replace("${configDir}", here))
        if isinstance(own.get("paths"), dict):
            options["pathsBase"] = folder
            options["paths"] = pyjson5.decode(
                pyjson5.encode(own["paths"]).replace("${configDir}", here)
            )
        return options

    def _extended(self, folder: str, name: str) -> str | None:
        bases = [join(folder, name), join(folder, "node_modules", name), join("node_modules", name)]
        for package, home in self._by_name.items():
            if f"{name}/".startswith(f"{package}/"):
                bases.insert(0, join(home, "." + name.removeprefix(package)))
        spellings = (base + ending for base in bases for ending in ("", ".json", "/tsconfig.json"))
        return next((path for path in spellings if (self._root / path).is_file()), None)

    def _read(self, path: str) -> dict[str, Any]:
        try:
            content = pyjson5.decode((self._root / path).read_text("utf-8-sig"))
        except (OSError, ValueError, pyjson5.Json5Exception):
            return {}  # Half-written. Imports that needed it get no answer, and show as possible.
        return content if isinstance(content, dict) else {}


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
