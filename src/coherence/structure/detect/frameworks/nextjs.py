"""Next.js: route handlers, pages and server actions, with middleware and layouts before them."""

import posixpath
import re
from collections.abc import Iterator

from coherence.code.model import DEFAULT
from coherence.code.python.roots import folders_above
from coherence.code.typescript.next_files import GATES, next_file, url_folders
from coherence.structure.detect import outline as o
from coherence.structure.detect.entries import entry, route
from coherence.structure.detect.frameworks.package_bins import manifests
from coherence.structure.detect.model import ANY_METHOD, Before, Detected, Symbol
from coherence.structure.detect.program import Program
from coherence.structure.detect.survey import Framework, Survey
from coherence.structure.detect.symbols import symbol_of, unwrapped
from coherence.structure.detect.urls import METHODS, join

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs")
_DYNAMIC = re.compile(r"\[+(\.\.\.)?([^]]+)\]+")
_MATCHER_PARAMETER = re.compile(r"(/?)(?<!\?):\w+(\([^)]*\))?([*+?]?)")
_SERVER = "use server"


def detect(survey: Survey) -> Iterator[Detected]:
    for path, content in manifests(survey):
        needs = (content.get(key) for key in ("dependencies", "devDependencies"))
        if any(isinstance(listed, dict) and "next" in listed for listed in needs):
            yield from _Application(survey, path.removesuffix("package.json")).entrances()
    for module in survey.modules:
        yield from _actions(survey.program, module)


class _Application:
    def __init__(self, survey: Survey, folder: str) -> None:
        self._survey, self._program, self._folder = survey, survey.program, folder
        self._base = self._base_path()
        self._middleware: list[Before] = []
        self._matchers: list[re.Pattern[str]] = []
        stems = (folder + stem for stem in GATES)
        if module := next(filter(None, map(self._module, stems)), None):
            self._read_middleware(module)

    def entrances(self) -> Iterator[Detected]:
        for path in self._survey.files:
            file = path.startswith(self._folder) and next_file(path.removeprefix(self._folder))
            if not file or file.is_intercepting or not path.endswith(_SUFFIXES):
                continue
            if file.router == "pages" and not file.name.startswith("_"):
                yield from self._default(path, file.served_at, [])
            elif file.is_page:
                yield from self._default(path, file.folder, self._layouts(path))
            elif file.router == "app" and file.is_handler:
                yield from self._handlers(path, file.folder)

    def _handlers(self, path: str, folder: str) -> Iterator[Detected]:
        url, module = _url(folder), self._program.outline(path)
        for method in map(str.upper, METHODS):
            if (given := self._program.member(module, method)) is not o.UNKNOWN:
                at, handler, wrappers = _exported(self._program, module, given)
                inner = [*self._before(url), *wrappers]
                yield route("next.js", at, method, self._full(url), handler, inner)

    def _default(self, path: str, folder: str, layouts: list[Before]) -> Iterator[Detected]:
        url, module = _url(folder), self._program.outline(path)
        if DEFAULT not in module.exports:
            return
        given = module.exports.get("getServerSideProps") or module.exports[DEFAULT]
        at, handler, wrappers = _exported(self._program, module, given)
        inner = [*self._before(url), *layouts, *wrappers]
        if "/pages/api/" in f"/{path}":
            yield route("next.js", at, ANY_METHOD, self._full(url), handler, inner)
        else:
            yield route("next.js", at, "GET", self._full(url), handler, inner, "page")

    def _layouts(self, path: str) -> list[Before]:
        folders = [f for f in reversed(folders_above(path)) if f.startswith(self._folder)]
        modules = filter(None, (self._module(f"{folder}/layout") for folder in folders))
        exported = ((module, module.exports.get(DEFAULT)) for module in modules)
        return [Before(_exported(self._program, m, e)[1], "layout") for m, e in exported if e]

    def _read_middleware(self, module: o.Module) -> None:
        program = self._program
        named = (module.exports.get(name) for name in ("proxy", "middleware", DEFAULT))
        if given := next(filter(None, named), None):
            _, handler, wrappers = _exported(program, module, given)
            self._middleware = [*wrappers, Before(handler, "middleware")]
        matcher = program.member(program.value(program.member(module, "config")), "matcher")
        if matcher is o.UNKNOWN:
            self._matchers = [re.compile(".*")]
        for item in program.items(matcher):
            source = program.literal(item) or program.literal(o.Member(item, "source"))
            try:
                self._matchers.append(re.compile(_MATCHER_PARAMETER.sub(_as_pattern, source)))
            except re.error:
                continue  # JavaScript's own syntax. It is safer to claim no middleware.

    def _before(self, url: str) -> list[Before]:
        return self._middleware if any(each.fullmatch(url) for each in self._matchers) else []

    def _base_path(self) -> str:
        config = self._module(f"{self._folder}next.config")
        held = [*config.bindings.values(), *config.exports.values()] if config else []
        tables = (t for t in map(self._program.value, held) if isinstance(t, o.Table))
        paths = (
            self._program.literal(table.entries.get("basePath", o.UNKNOWN)) for table in tables
        )
        return next(filter(None, paths), "")

    def _full(self, url: str) -> str:
        return join(self._base, url).rstrip("/") or "/"

    def _module(self, stem: str) -> o.Module | None:
        paths = (stem + suffix for suffix in _SUFFIXES if stem + suffix in self._survey.files)
        return next(map(self._program.outline, paths), None)


def _url(folder: str) -> str:
    seen = url_folders(folder)
    return join(_DYNAMIC.sub(lambda m: f"{{{m[2]}{'*' * bool(m[1])}}}", seen)).rstrip("/") or "/"


def _as_pattern(parameter: re.Match[str]) -> str:
    return f"(?:{parameter[1]}{parameter[2] or '[^/]+'}){parameter[3]}"


def _exported(
    program: Program, module: o.Module, given: o.Expression
) -> tuple[Symbol, Symbol, list[Before]]:
    """Where an export is written, its handler, and the wrappers around that."""
    inner, wrappers = unwrapped(program, given)
    handler = symbol_of(program, inner)
    if isinstance(given, o.Name):
        given = module.bindings.get(given.name, given)
    if isinstance(given, o.Variable) and not (handler.name and handler.file):
        handler = Symbol(given.name, given.scope.file, given.line, given.end_line)
    line = given.line if isinstance(given, o.Variable | o.Function | o.Call) else 1
    return Symbol("", module.file, line), handler, wrappers


def _actions(program: Program, module: o.Module) -> Iterator[Detected]:
    """Any page can be made to run one, so no middleware that a path selects is counted."""
    for name, given in module.exports.items() if module.directive == _SERVER else ():
        at, handler, wrappers = _exported(program, module, given)
        title = handler.name or posixpath.basename(module.file) if name == DEFAULT else name
        yield entry("action", "next.js", f"action {title}", at, handler, wrappers)
    for function in module.functions:
        if function.directive == _SERVER:
            handler = symbol_of(program, function)
            title = function.short_name or f"at line {function.line}"
            yield entry("action", "next.js", f"action {title}", handler, handler)


FRAMEWORK = Framework(detect=detect, language="typescript", marks=(_SERVER,))
