"""The `sitecustomize` of a throw-away copy. It runs in the project's Python, which may be old.

An editable install points at the original checkout, by a path entry or by a finder. This turns
both toward the copy.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

_HERE = os.path.dirname(os.path.abspath(__file__))


class _IntoCopy:
    def __init__(self) -> None:
        self.original, self.copy = (
            os.path.realpath(os.path.join(_HERE, link)) + os.sep for link in ("original", "copy")
        )

    def moved(self, path: str) -> str:
        real = os.path.realpath(path) + os.sep
        if real.startswith(self.copy) or not real.startswith(self.original):
            return path
        there = os.path.realpath(self.copy + real[len(self.original) :])
        # What the copy only links to, such as an environment, stays where it is.
        return there if (there + os.sep).startswith(self.copy) else path

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        later = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
        specs = (f.find_spec(name, path, target) for f in later[later.index(self) + 1 :])
        spec = next(filter(None, specs), None)
        if spec and spec.has_location and spec.origin and self.moved(spec.origin) != spec.origin:
            return importlib.util.spec_from_file_location(name, self.moved(spec.origin))
        return spec


def _install() -> None:
    finder = _IntoCopy()
    sys.path[:] = [finder.moved(entry) for entry in sys.path if entry != _HERE]
    sys.meta_path.insert(0, finder)
    shadowed = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if shadowed and shadowed.loader:
        shadowed.loader.exec_module(importlib.util.module_from_spec(shadowed))


if __name__ == "sitecustomize":
    _install()
