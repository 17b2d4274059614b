"""How one project's TypeScript modules find each other, and how to tell the server."""

import json
import posixpath
from collections.abc import Collection, Iterable, Iterator

from coherence.code.document import Document
from coherence.code.language import Setting
from coherence.code.lsp import Launch
from coherence.code.model import DEFAULT, Declaration, Fake, Mention
from coherence.code.rewrite import Rewrite
from coherence.code.typescript import toolchain
from coherence.code.typescript.plain import plain
from coherence.code.typescript.projects import ENDING, SUFFIXES, Projects, join

_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
_EMITTED = {".ts": ".js", ".tsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}


class TypeScriptLayout:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._projects = Projects(setting.root, setting.files)
        has_javascript = any(path.endswith(_JAVASCRIPT) for path in setting.files)
        self._overlays = dict(self._rewritten_configs(has_javascript))
        self._named: dict[tuple[str, str], list[str]] = {}

    def scope(self, path: str) -> str:
        return ""

    def launch(self, scope: str) -> Launch:
        command = (str(toolchain.locate(self._setting.root)), "--lsp", "--stdio")
        options = {"disableAutomaticTypeAcquisition": True}
        return Launch(
            "The TypeScript server", command, str(self._setting.root), options, self._overlays
        )

    def fingerprint(self) -> object:
        installed = self._setting.root / "node_modules"
        return self._overlays, installed.is_dir() and sorted(p.name for p in installed.iterdir())

    def depends_on(self, path: str) -> bool:
        return self._projects.has_workspace or path.endswith(_JAVASCRIPT)

    def keys_of(self, path: str) -> frozenset[str]:
        spellings = self._setting.spellings(path)
        stems = {ENDING.sub("", spelling) for spelling in spellings}
        return frozenset(
            stems | {posixpath.dirname(s) for s in stems if posixpath.basename(s) == "index"}
        )

    def keys_named(self, importer: str, specifier: str) -> Iterable[str]:
        asked = posixpath.dirname(importer), specifier
        if asked not in self._named:
            paths = self.expand(*asked)
            self._named[asked] = [
                stem for path in paths for stem in self._projects.sources_of(path)
            ]
        return self._named[asked]

    def file_named(self, importer: str, specifier: str) -> tuple[str, bool] | None:
        """The source that an import names, and False if it was guessed from a build's path."""
        paths = list(self.expand(posixpath.dirname(importer), specifier))
        if exact := next(
            filter(None, (self._projects.existing(ENDING.sub("", p)) for p in paths)), ""
        ):
            return exact, True
        guesses = map(self._projects.existing, self.keys_named(importer, specifier))
        return next(((guess, False) for guess in guesses if guess), None)

    def expand(self, folder: str, specifier: str) -> Iterator[str]:
        """The paths that an import in this folder may mean, whether or not they exist."""
        if specifier.startswith("."):
            yield join(folder, specifier)
            return
        aliases = self._projects.aliases_near(folder)
        yield from aliases.get(specifier, ())
        for pattern in sorted(aliases, key=lambda pattern: -pattern.find("*")):
            before, star, after = pattern.partition("*")
            if star and specifier.startswith(before) and specifier.endswith(after):
                middle = specifier[len(before) : len(specifier) - len(after)]
                yield from (target.replace("*", middle) for target in aliases[pattern])

    def source_for(self, path: str) -> str:
        if path in self._setting.files and ".d." not in path:
            return path
        found = (self._projects.existing(stem) for stem in self._projects.sources_of(path))
        return next(filter(None, found), path)

    def plain(self, document: Document, mentions: Collection[Mention]) -> Rewrite:
        def relative(specifier: str) -> str:
            stems = () if specifier.startswith(".") else self.keys_named(document.path, specifier)
            source = next(filter(None, map(self._projects.existing, stems)), None)
            return _specifier(document.path, source) if source else specifier

        return plain(document, mentions, relative)

    def fake(self, path: str, thing: str, declaration: Declaration | None, tag: str) -> Fake:
        module = json.dumps(_specifier(path, thing))
        if declaration is None:
            return Fake("", f"import * as {tag} from {module};", f"export * from {module};")
        name, *members = declaration.name.split(".")
        exported = DEFAULT if declaration.is_default else name
        local = name if path == thing else tag
        setup = "" if path == thing else f"import {{ {exported} as {tag} }} from {module};"
        if not members:
            reexport = f"export {{ {exported} as {tag}_again }} from {module};"
            use = (
                f"void {local};"
                if path.endswith(_JAVASCRIPT)
                else f"type {tag}_use = typeof {local} | {local};"
            )
            return Fake(setup, use, reexport if setup else "")
        # The owner may be a class, a type or an object, so try each way to its member.
        owner, member = ".".join([local, *members[:-1]]), members[-1]
        use = f"{owner}.{member}; {owner}.prototype.{member};"
        if not path.endswith(_JAVASCRIPT):
            # A generic type means nothing without the right number of arguments.
            arguments = ["", *(f"<{', '.join(['any'] * count)}>" for count in range(1, 9))]
            use += "".join(f" (null as unknown as {owner}{each}).{member};" for each in arguments)
        return Fake(setup, use)

    def _rewritten_configs(self, has_javascript: bool) -> Iterator[tuple[str, str]]:
        """TypeScript 7 ignores `baseUrl`, and reads a workspace package's build, not its source."""
        root = self._setting.root
        for path, content in self._projects.configs.items():
            aliases = self._projects.aliases_of(path)
            options = content.get("compilerOptions", {})
            if content and isinstance(options, dict):
                options = {key: value for key, value in options.items() if key != "baseUrl"}
                options["paths"] = {
                    pattern: [str(root / target) for target in targets]
                    for pattern, targets in aliases.items()
                }
                if has_javascript:
                    options["allowJs"] = True
                yield str(root / path), json.dumps(content | {"compilerOptions": options})


def _specifier(importer: str, source: str) -> str:
    """The spelling that every kind of module resolution accepts."""
    stem, suffix = posixpath.splitext(posixpath.relpath(source, posixpath.dirname(importer) or "."))
    return f"./{stem}{_EMITTED.get(suffix, suffix)}" if suffix in SUFFIXES else f"./{stem}{suffix}"
