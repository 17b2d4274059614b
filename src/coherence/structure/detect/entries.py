"""Makes a detected entrance out of what a framework found."""

from collections.abc import Iterable

from coherence.structure.detect import outline as o
from coherence.structure.detect.model import Before, Detected, Kind, Symbol


def route(
    framework: str,
    at: o.Call | Symbol,
    method: str,
    url: str,
    handler: Symbol,
    before: Iterable[Before],
    kind: Kind = "route",
) -> Detected:
    return entry(kind, framework, f"{method} {url}", at, handler, before, method, url)


def entry(
    kind: Kind,
    framework: str,
    name: str,
    at: o.Call | Symbol,
    handler: Symbol,
    before: Iterable[Before] = (),
    method: str = "",
    url: str = "",
) -> Detected:
    return Detected(
        name=name,
        kind=kind,
        framework=framework,
        file=at.file if isinstance(at, Symbol) else at.scope.file,
        line=at.line,
        handler=handler,
        method=method,
        url=url,
        before=tuple(dict.fromkeys(before)),
    )
