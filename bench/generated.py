"""A Python project of any size. Each component has one rule, and uses the component before."""

from pathlib import Path

from bench import fetch
from bench.corpora import Corpus

FILES_PER_RULE = 200
USUAL_RULES = 50
_CORE = {
    "__init__.py": "",
    "hub.py": "class Entity:\n"
    "    def __init__(self, key: int) -> None:\n        self.key = key\n\n"
    "    def label(self) -> str:\n        return str(self.key)\n",
    "vault.py": "def read_vault(name: str) -> str:\n    return name[::-1]\n",
    "keeper.py": "from app.core.vault import read_vault\n\n\n"
    "def secret(name: str) -> str:\n    return read_vault(name)\n",
}
_SPEC = """# Part {c}

Keeps the rows of part {c}.

## invariants
- rows of part {c}: Its rows are read through its door.
  protects: rows_{c} in app/part_{c}/store.py
  chokepoint: app/part_{c}/door.py
  because: the door checks the owner
  kinds: none
"""
_DOOR = """from app.part_{c}.store import rows_{c}


def fetch_{c}(key: int) -> int:
    return rows_{c}.get(key, 0)
"""
_MODULE = '''"""Step {n} of part {c}."""

from app.core.hub import Entity
from app.part_{c}.door import fetch_{c}
from app.part_{before}.door import fetch_{before} as earlier


class Item{c}x{n}(Entity):
    def total(self, count: int) -> int:
        amount = fetch_{c}(self.key) * count
        if amount > {n}:
            return amount - earlier(self.key)
        return amount


def describe_{c}_{n}(keys: list[int]) -> list[str]:
    items = [Item{c}x{n}(key) for key in keys]
    return [item.label() for item in items if item.total(2)]
'''
# One module in each component reaches past its door, as in a project that has just adopted rules.
_BYPASS = "\n\nfrom app.part_{c}.store import rows_{c}\n\nSIZE = len(rows_{c})\n"


def generated(times: int) -> Corpus:
    """At `times` the usual size, which is 10,000 files and 50 rules."""
    name = f"generated.{times}x"
    return Corpus(
        name=name,
        title=f"{times}x",
        source=lambda: fetch.once([name], lambda at: _write(at / "app", times)) / "app",
        suffix=".py",
        hub="app/core/hub.py",
        rule="the vault",
        bypass='from app.core import vault as bench_vault\nbench_vault.read_vault("key")\n',
    )


def _write(package: Path, times: int) -> None:
    files = {"__init__.py": ""} | {f"core/{name}": text for name, text in _CORE.items()}
    for c in range(USUAL_RULES * times):
        own = {
            "Part.spec.md": _SPEC.format(c=c),
            "__init__.py": "",
            "store.py": f"rows_{c}: dict[int, int] = {{}}\n",
            "door.py": _DOOR.format(c=c),
        }
        for n in range(FILES_PER_RULE - 3):
            text = _MODULE + (_BYPASS if n == 0 else "")
            own[f"group_{n // 20}/step_{n}.py"] = text.format(c=c, n=n, before=max(0, c - 1))
        files |= {f"part_{c}/{name}": text for name, text in own.items()}
    for name, text in files.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(text)
