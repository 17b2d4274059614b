"""`tach check`, set up so that every file belongs to a module whose imports it checks."""

from pathlib import Path

from bench import fetch
from bench.sandbox import Sandbox, require

_NESTED_MODULES = 40


class Tach:
    title = "`tach check`"

    def __init__(self, box: Sandbox) -> None:
        self._box, self._program = box, fetch.python_peer("tach")
        self._package = box.root / Path(box.corpus.hub).parts[0]
        tables = [f'[[modules]]\npath = "{name}"\ndepends_on = []\n' for name in self._modules()]
        # The default excludes would skip folders such as `docs` and `tests`.
        settings = 'source_roots = ["."]\nexclude = []\n'
        (box.root / "tach.toml").write_text("\n".join([settings, *tables]))
        box.set_up(self._program, "sync")
        self._prove()

    def warm(self) -> float:
        done = self._box.run(self._program, "check")
        require(done.status == 0, f"tach check failed: {done.out}{done.err}")
        return done.ms

    cold = warm  # It keeps nothing between checks.

    def close(self) -> None:
        (self._box.root / "tach.toml").unlink()

    def _modules(self) -> list[str]:
        nested = sorted(self._package.glob("*/*/__init__.py"))
        spread = nested[:: max(1, len(nested) // _NESTED_MODULES)]
        markers = [self._package / "__init__.py", *self._package.glob("*/__init__.py"), *spread]
        return sorted(".".join(path.parent.relative_to(self._box.root).parts) for path in markers)

    def _prove(self) -> None:
        """Has files all over the tree import every module, and expects to hear of each."""
        sources = self._box.sources()
        originals = {p: (self._box.root / p).read_text() for p in sources[:: len(sources) // 20]}
        imports = "".join(f"\nimport {name}" for name in self._modules())
        for path, text in originals.items():
            (self._box.root / path).write_text(text + imports)
        done = self._box.run(self._program, "check", "--output", "json")
        for path, text in originals.items():
            (self._box.root / path).write_text(text)
        skipped = [path for path in originals if path not in done.out + done.err]
        require(not skipped, f"tach does not check {skipped}")
