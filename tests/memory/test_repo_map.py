import json
import random
import shutil
import time

import pytest
from support.session import Session

from coherence.code.file_cache import project_cache
from coherence.memory.repo_map.current import full_map

PYTHON = {
    "app/__init__.py": "from app.money import Money as Amount\n",
    "app/money.py": "class Money: ...\ndef rounded(): ...\ndef unused(): ...\n",
    "app/a.py": "from app import Amount\nx = Amount()\n",
    "app/b.py": "from app import money\ndef b():\n    return money.Money(), money.rounded()\n",
    "app/c.py": "from .money import *\ny = Money.zero\n",
    "app/shadow.py": "def f(Money):\n    return Money()\n",
    "tests/test_it.py": "from app.money import unused\nunused()\n",
}
SCRIPT = {
    "web/cart.ts": "export class Cart {}\nexport default function total() {}\n",
    "web/index.ts": "export { Cart as Basket } from './cart'\nexport * as all from './cart'\n",
    "web/one.tsx": "import { Basket } from './index'\nexport const one = new Basket()\n",
    "web/two.ts": "import { all } from '.'\nimport sum from './cart'\nsum(new all.Cart())\n",
}


def users(project, *arguments):
    symbols = json.loads(project.cli("memory", "map", "--json", *arguments).stdout)["symbols"]
    return [(each["name"], each["users"]) for each in symbols]


def test_symbols_are_ranked_through_aliases_and_re_exports_in_both_languages(project):
    project.write(PYTHON | SCRIPT)

    assert users(project) == [("Money", 3), ("Cart", 2), ("rounded", 1), ("total", 1)]


def test_the_map_leans_toward_the_work_orders_files(project):
    project.write(PYTHON | SCRIPT).commit()
    as_one = ("--session", "one", "--json")
    create = ("work", "create", "Sum up", "--success", "it adds up", "--boundary", "web/")
    order = json.loads(project.cli(*create, *as_one).stdout)["id"]
    project.cli("work", "move", order, "active", "--because", "now", *as_one)

    owner, other = (Session(project, name).start() for name in ("one", "two"))

    assert owner.index("- web/cart.ts") < owner.index("- app/money.py")
    assert other.index("- web/cart.ts") > other.index("- app/money.py")
    assert users(project, "web") == users(project, "--work", order) != users(project)
    assert ("unused", 0) in users(project, "app/money.py")
    assert project.cli("memory", "map", "wbe").returncode == 2


def test_the_next_start_sees_an_edit(project):
    assert "class Money:1" in Session(project.write(PYTHON).commit()).start()

    project.write({"app/money.py": "\n#\nclass Money:\n    pass\n"})

    assert "- app/money.py: class Money:2" in Session(project, "two").start().splitlines()


EDITS = {
    "app/__init__.py": [None, "", "from app.other import Money as Amount\n", "money = 1\n"],
    "app/money.py": [None, "from app.other import *\n", "#\ndef Money():\n    pass\n", "def ("],
    "app/money/__init__.py": [None, "class Money:\n    pass\n"],
    "app/other.py": [None, "class Money:\n    pass\n", "def rounded():\n    pass\n"],
    "app/b.py": [None, "import app.other\napp.other.Money()\n"],
    "web/cart.ts": [None, "export * from './other'\n"],
    "web/other.ts": [None, "", "export interface Cart {}\n"],
    "web/three.ts": [None, "import { Cart } from '@/x'\nlet c: Cart\n"],
    "tsconfig.json": [
        None,
        *({"compilerOptions": {"paths": {"@/x": [f"./web/{to}"]}}} for to in ("cart", "other")),
    ],
}


@pytest.mark.parametrize("seed", range(4))
def test_a_map_after_edits_equals_a_cold_one(project, tmp_path, monkeypatch, seed):
    files, draw, seen = PYTHON | SCRIPT, random.Random(seed), set()
    project.write(files)
    for step in range(30):
        path = draw.choice(list(EDITS))
        text = draw.choice([*EDITS[path], files.get(path)])
        project.write({path: text} if text is not None or (project.root / path).exists() else {})
        time.sleep(0.03)  # A file that has only just changed is read again in any case.

        kept = full_map(project.root)

        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / f"cold{step}"))
            assert kept == full_map(project.root), (step, path, text)
        seen.add(tuple(kept))
    assert len(seen) > 4


def test_a_large_project_is_mapped_apart_while_the_session_starts(project):
    project.write(PYTHON | {f"app/big{n}.py": f"#{' x' * 400_000}\n" for n in range(3)}).commit()

    assert "- It is being brought up to date." in Session(project).start()

    deadline = time.monotonic() + 60
    while not (project_cache(project.root) / "repo-map.msgpack").exists():
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert "class Money:1" in Session(project, "two").start()


def test_a_damaged_or_closed_cache_only_costs_time(project):
    expected, cache = full_map(project.write(PYTHON).root), project_cache(project.root)

    (cache / "repo-map.msgpack").write_bytes(b"\x93damaged")
    assert full_map(project.root) == expected != []
    shutil.rmtree(cache)
    cache.write_text("not a folder")
    assert full_map(project.root) == expected
