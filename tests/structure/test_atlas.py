"""A map that followed edits, or came from the cache, equals one that is drawn from nothing."""

import random
import shutil
import time
from contextlib import closing

import pytest
from support.maps import interfaces, refined

from coherence.code.file_cache import project_cache
from coherence.structure.atlas import Atlas

HANDLER = "from flask import Flask\napp = Flask(__name__)\n{}\n@app.get('/x')\ndef x():\n    {}\n"
VERSIONS = {  # Each file's possible texts. None: it is absent.
    "api/web.py": [
        HANDLER.format("from service import make", "make().run()"),
        HANDLER.format("from service.make import make", "make()"),
        HANDLER.format("import one", "one.extra.helper()"),
    ],
    "service/__init__.py": ["from service.make import make\n", "from .make import *\n", ""],
    "service/make.py": [
        "from base.kind import Kind\ndef make() -> Kind: ...\n",
        "def make(): ...\n",
        None,
    ],
    "base/kind.py": [
        "from one.first import First\nclass Kind(First): ...\n",
        "from two.second import Second\nclass Kind(Second): ...\n",
    ],
    "one/__init__.py": ["", None],
    "one/first.py": ["class First:\n    def run(self): ...\n", "class First: ...\n"],
    "one/extra.py": ["from two.second import Second\ndef helper(): Second()\n", None],
    "two/second.py": ["\nclass Second:\n    def run(self): ...\n"],
    "two/Two.spec.md": [None, None, "# Two\n\nThe second.\n"],
    "coherence.config.json": [{}, {}, {"ignore": ["two"]}],
}
FIRST = {path: texts[0] for path, texts in VERSIONS.items() if texts[0] is not None}


def fresh_map(project, confirm=True):
    with closing(Atlas(project.root)) as atlas:
        return refined(atlas, confirm).map()


def cold_map(project, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        shutil.rmtree(tmp_path / "empty", ignore_errors=True)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
        return fresh_map(project)


def edit(project, chance):
    for path in chance.sample(sorted(VERSIONS), 2):
        text = chance.choice(VERSIONS[path])
        if text is not None or (project.root / path).exists():
            project.write({path: text})
    let_settle()


def let_settle():
    time.sleep(0.03)  # What changed within the last tick of the clock is not cached.


@pytest.mark.parametrize("watch", [True, False])
def test_following_edits(project, monkeypatch, tmp_path, watch):
    chance = random.Random(int(watch))
    project.write(FIRST)
    let_settle()
    fresh_map(project)
    with closing(Atlas(project.root, watch)) as atlas:
        for _ in range(12):
            assert refined(atlas).map() == cold_map(project, monkeypatch, tmp_path)
            edit(project, chance)


def test_edits_between_commands(project, monkeypatch, tmp_path):
    chance = random.Random(2)
    project.write(FIRST)
    for _ in range(10):
        edit(project, chance)
        fresh_map(project, confirm=False)
        assert fresh_map(project) == cold_map(project, monkeypatch, tmp_path)


def test_a_base_class_three_imports_away_moves_a_route(project):
    project.write(FIRST)
    let_settle()
    assert ("api", "one") in interfaces(fresh_map(project))

    project.write({"base/kind.py": VERSIONS["base/kind.py"][1]})
    let_settle()
    fresh_map(project, confirm=False)

    assert fresh_map(project).entrances[0].route == ("api", "service", "two")


def test_confirmations_outlive_the_process_and_a_damaged_cache_only_costs_time(project):
    project.write(FIRST)
    let_settle()
    confirmed = fresh_map(project)

    assert fresh_map(project, confirm=False) == confirmed
    for file in project_cache(project.root).iterdir():
        file.write_bytes(file.read_bytes()[:40])
    assert fresh_map(project, confirm=False) != confirmed
    assert fresh_map(project) == confirmed
