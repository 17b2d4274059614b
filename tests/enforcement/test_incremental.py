"""After any sequence of edits, the kept answer equals a cold one."""

import random
import shutil
from contextlib import closing

import pytest
from support.rules import spec

from coherence.enforcement.project import Project as Checker

# Each file's versions. None deletes it. They depend on each other up to three imports deep.
PYTHON = {
    "app/store.py": [
        "rows = {}\nclass Vault:\n    def unseal(self) -> int:\n        return 1\n",
        "\n\nrows = {}\nclass Vault:\n    def unseal(self) -> int:\n\n        return 2\n",
        "class Vault:\n    def unseal(self): ...\nrows = []\n__all__ = ['Vault']\n",
        "class Vault: ...\n",
    ],
    "app/base.py": [
        "from app.store import Vault\nclass Base(Vault): ...\n",
        "class Base:\n    def unseal(self): ...\n",
        None,
    ],
    "app/middle.py": [
        "from app.base import Base\nclass Middle(Base): ...\n",
        "class Middle: ...\n",
        "from app.base import Base\nKin = Base\nclass Middle(Kin): ...\n",
        "from app.base import Base\nKin = object\nclass Middle(Kin): ...\n",
    ],
    "app/leaf.py": [
        "from app.middle import Middle\nMiddle().unseal()\n",
        "from app.middle import Middle\ndef f() -> None:\n    pass\n",
        "from app.middle import Middle\ndef f() -> None:\n    pass\n    Middle().unseal()\n",
    ],
    "app/first.py": [
        "from app.store import rows as data\n",
        "from app import store\ndata = store.rows\n",
        "from app.second import more as data\n",
        "from app.store import *\ndata = 1\n",
        None,
    ],
    "app/second.py": [
        "from app.first import data as more\n",
        "from .first import *\n",
        "more = 1\n",
    ],
    "app/sub/last.py": [
        "from app.second import more\nmore\n",
        "from app import second\nsecond.data, second.rows\nif False:\n    second.more\n",
        "def broken(:\n",
        None,
    ],
    "app/sub/__init__.py": ["", None],
    ".gitignore": ["", "sub/\n"],
}
TYPESCRIPT = {
    "app/store.ts": [
        "export const rows = 1;\nexport class Vault { unseal(): number { return 1; } }\n",
        "export const rows = 1;\nexport class Vault { unseal(): number {\n\nreturn 1; } }\n",
        "const rows = 1;\nexport default rows;\nexport class Vault { unseal() {} }\n",
    ],
    "app/base.ts": [
        'import { Vault } from "./store";\nexport class Base extends Vault {}\n',
        "export class Base { unseal() {} }\n",
        None,
    ],
    "app/middle.ts": [
        'import { Base } from "@/base";\nconst Kin = Base;\nexport class Middle extends Kin {}\n',
        'import { Base } from "@/base";\nconst Kin = Date;\nexport class Middle extends Kin {}\n',
    ],
    "app/leaf.ts": ['import { Middle } from "./middle";\nnew Middle().unseal();\n', None],
    "app/first.ts": [
        'export { rows as data } from "./store";\n',
        'import rows from "./store";\nexport const data = rows;\n',
        'export * from "./store";\nexport const data = 1;\n',
        None,
    ],
    "app/second.ts": ['export { data as more } from "./first";\n', 'export * from "./first";\n'],
    "app/sub/last.ts": [
        'import { more } from "../second";\nmore;\n',
        'import * as s from "../second";\n(s as any).data;\ns.rows;\n',
        None,
    ],
    "tsconfig.json": [
        {"compilerOptions": {"paths": {"@/*": ["./app/*"]}}},
        {"compilerOptions": {}},
    ],
}


def answers(checker):
    return [(result.entry, result.bypasses) for result in checker.check(patient=True)]


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.full) for n in (1, 2, 3))])
@pytest.mark.parametrize(
    ("versions", "suffix"), [(PYTHON, "py"), (TYPESCRIPT, "ts")], ids=["py", "ts"]
)
def test_incremental_equals_cold(project, versions, suffix, seed):
    chance = random.Random(seed)
    store, door = f"app/store.{suffix}", f"door.{suffix}"
    rules = [
        (protects, door) for protects in (f"rows in {store}", f"Vault.unseal in {store}", store)
    ]
    project.write({"App.spec.md": spec(*rules), door: "", "app/__init__.py": ""})
    project.write({path: choices[0] for path, choices in versions.items()})
    seen = set()
    with closing(Checker(project.root)) as kept:
        if seed % 2 == 0:
            kept.work_ahead()  # Half the runs learn of changes from file events, half by scanning.
        for step in range(40):
            for path in chance.sample(sorted(versions), chance.randint(1, 3)):
                # The first versions form unbroken chains, which is where answers go stale.
                text = chance.choice(versions[path] + versions[path][:1] * 2)
                if text is not None or (project.root / path).exists():
                    project.write({path: text})
            if step % 9 == 8:
                shutil.rmtree(project.root / "app/sub", ignore_errors=True)
            kept.check(patient=False)
            while seed % 4 == 0 and kept.work_ahead():
                pass
            with closing(Checker(project.root)) as cold:
                expected = answers(cold)
            assert answers(kept) == expected, f"step {step}"
            seen.add(tuple(bypasses for _, bypasses in expected))
    assert len(seen) > 5
