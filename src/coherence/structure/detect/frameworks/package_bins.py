"""The commands that installing an npm package puts on the path."""

import json
import posixpath
from collections.abc import Iterator
from typing import Any

from coherence.code.import_model import Written
from coherence.structure.detect import outline as o
from coherence.structure.detect.entries import entry
from coherence.structure.detect.model import Detected, Symbol
from coherence.structure.detect.survey import Framework, Survey, line_with


def detect(survey: Survey) -> Iterator[Detected]:
    for path, content in manifests(survey):
        bins = content.get("bin")
        if isinstance(bins, str):
            bins = {posixpath.basename(str(content.get("name", bins))): bins}
        for name, target in bins.items() if isinstance(bins, dict) else ():
            if isinstance(target, str):
                at = Symbol("", path, line_with(survey.read(path), '"bin"'))
                yield entry("command", "package bin", name, at, _script(survey, path, target))


def manifests(survey: Survey) -> Iterator[tuple[str, dict[str, Any]]]:
    read = ((path, survey.parsed(path, json.loads)) for path in survey.named(("package.json",)))
    return ((path, content) for path, content in read if isinstance(content, dict))


def _script(survey: Survey, manifest: str, target: str) -> Symbol:
    """Its source, where the manifest names a built file."""
    folder = posixpath.dirname(manifest)
    written = Written(f"./{posixpath.normpath(target)}", "", 0, 0, 0)
    module = survey.program.value(o.Imported(posixpath.join(folder, "index.js"), written))
    if isinstance(module, o.Module):
        return Symbol("", module.file, module.line, module.end_line)
    path = posixpath.normpath(posixpath.join(folder, target))
    return Symbol("", path, 1, 1) if path in survey.files else Symbol(path, "")


FRAMEWORK = Framework(detect=detect)
