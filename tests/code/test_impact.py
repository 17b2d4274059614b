"""Which of a module's names an edit puts in question."""

from contextlib import closing

import pytest
from support.rules import spec

from coherence.code.impact import changed_names
from coherence.code.languages import language_of
from coherence.code.sources import Source
from coherence.enforcement.project import Project as Checker

PY, TS = "a.py", "a.ts"


@pytest.mark.parametrize(
    ("path", "old", "new", "names"),
    [
        (PY, "def f() -> int:\n    return 1\n", "def f() -> int:\n    return 2\n", ""),
        (PY, "x = 1\n", "# Why.\nx = 1\n", ""),
        (PY, "x = 1\n", "x = 1\n\ndef f(): ...\n", "f"),
        (PY, "x = 1\n", "import a.b\nfrom c import d as e\nx = 1\n", "a e"),
        (PY, "A = int\nclass B(A): ...\n", "A = str\nclass B(A): ...\n", "A B"),
        (PY, "A = 1\ndef f() -> None:\n    A\n", "A = 2\ndef f() -> None:\n    A\n", "A"),
        (PY, "x = 1\nx = ''\n", "x = ''\nx = 1\n", "x"),
        (PY, "x = 1\n", "x = 1\nx = ''\nx = 1\n", "x"),
        (PY, "x = 1\n", "x = 1\n__all__ = []\n", None),
        (PY, "x = 1\n", "x = 1\nfrom b import *\n", None),
        (PY, "x = 1\n", "exit()\nx = 1\n", None),
        (PY, "x = 1\n", "x = y = 1\n", None),
        (PY, "x = 1\nif x:\n    y = 1\n", "x = 0\nif x:\n    y = 1\n", None),
        (PY, "x = 1\n", "x = 1\ndef f(:\n", None),
        (TS, "export const a = 1\n", "export const a = 1\nexport function f() {}\n", "f"),
        (TS, "let a = 1\nexport const b = a\n", "let a = ''\nexport const b = a\n", "a b"),
        (TS, "export {}\n", "import { a as b } from './c'\nexport {}\n", "a b"),
        (TS, "let a = 1\nexport default a\n", "let a = ''\nexport default a\n", None),
        (TS, "export {}\n", "export {}\nexport * from './b'\n", None),
        (TS, "export {}\n", "import './b'\nexport {}\n", None),
    ],
)
def test_changed_names(path, old, new, names):
    versions = (Source(path, text.encode(), language_of(path)) for text in (old, new))

    assert changed_names(*versions) == (names if names is None else set(names.split()))


@pytest.mark.parametrize(
    ("statement", "is_seen_outside"),
    [
        ("self.x = a", True),
        ("self.x: int = a", True),
        ("self.x += a", True),
        ("b = self.x = a", True),
        ("(b, *self.x) = a", True),
        ("for self.x in a: ...", True),
        ("with a as self.x: ...", True),
        ("global x; x = a", True),
        ("self.x[0] = a", False),
        ("g(self.x, key=a)", False),
        ("if self.x: b = a", False),
        ("# Not global, nor self.x = a", False),
    ],
)
def test_a_body_matters_only_where_it_sets_what_others_see(statement, is_seen_outside):
    text = "class C:\n    def f(self) -> None:\n        a = {}\n        " + statement + "\n"
    versions = (Source(PY, text.format(value).encode(), language_of(PY)) for value in ("1", "2.0"))

    assert (changed_names(*versions) != set()) == is_seen_outside


def test_many_importers_are_caught_up_with_in_steps(project):
    users = {f"user{n}.py": "from base import Base\nBase().unseal()\n" for n in range(40)}
    project.write(
        {
            "App.spec.md": spec(("Vault.unseal in store.py", "door.py")),
            "store.py": "class Vault:\n    def unseal(self): ...\n",
            "base.py": "class Base:\n    def unseal(self): ...\n",
            "door.py": "",
            **users,
        }
    )
    with closing(Checker(project.root)) as checker:
        checker.check(patient=True)
        project.write({"base.py": "from store import Vault\nclass Base(Vault): ...\n"})
        counts = [len(checker.check(patient=False)[0].bypasses)]
        while checker.work_ahead():
            counts.append(len(checker.check(patient=False)[0].bypasses))

    assert (counts[0], counts[-1]) == (0, 40)
    assert any(0 < count < 40 for count in counts)
