"""What `economy` says to read."""

import json

import pytest
from support.rules import spec
from support.shop import copy_shop

PYTHON = {
    "App.spec.md": "# App\n\nAn app.\n",
    "app/__init__.py": "",
    "app/db/__init__.py": "from .store import *\nfrom .money import cents as to_cents\n",
    "app/db/store.py": "from app import db\n\ndef save():\n    return db.to_cents()\n",
    "app/db/money.py": "def cents(): ...\n",
    "app/db/Db.spec.md": "# Db\n\nStorage.\n",
    "app/api.py": "from app.db import save as keep\n",
    "app/far.py": "from app.api import keep\nkeep()\n",
    "app/whole.py": "from app import db\ndb.save()\n",
    "app/dotted.py": "import app\napp.db.store.save()\n",
    "app/namesake.py": "from app import db\ndef save(): ...\nsave(), db.to_cents()\n",
    "tests/test_store.py": "from app.db import store\nstore.save()\n",
}
SCRIPT = {
    "tsconfig.json": {"compilerOptions": {"paths": {"@/*": ["./src/*"]}}},
    "src/store.ts": "import { cents } from '@/index';\nexport const save = () => cents();\n",
    "src/money.ts": "export function cents() {}\n",
    "src/index.ts": "export { save as keep } from './store'; export * from './money';"
    "export * as Store from './store';",
    "src/renamed.ts": "import { keep } from '@/index'; keep();",
    "src/grouped.ts": "import { Store } from '@/index'; Store.save();",
    "src/other.ts": "import * as all from '@/index'; all.cents();",
}


def economy(project, *arguments, cwd="."):
    done = project.cli("economy", *arguments, "--json", cwd=cwd)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def reasons(answer):
    return {
        entry["path"]: [" ".join([each["kind"], *each["names"]]) for each in entry["reasons"]]
        for entry in answer["entries"]
    }


def test_python_names_are_followed_through_packages_that_pass_them_on(project):
    answer = economy(project.write(PYTHON), "store.py", cwd="app/db")

    assert reasons(answer) == {
        "App.spec.md": ["other spec"],
        "app/api.py": ["uses save"],
        "app/db/Db.spec.md": ["spec"],
        "app/db/__init__.py": ["uses"],
        "app/db/money.py": ["defines cents"],
        "app/db/store.py": ["given"],
        "app/dotted.py": ["uses save"],
        "app/far.py": ["uses save"],
        "app/whole.py": ["uses save"],
        "tests/test_store.py": ["uses save"],
    }
    assert [entry["path"] for entry in answer["entries"] if entry["test"]] == [
        "tests/test_store.py"
    ]
    assert answer["tokens"] == sum(round(len(PYTHON[path]) / 4) for path in reasons(answer))


def test_script_names_are_followed_through_a_barrel(project):
    assert reasons(economy(project.write(SCRIPT), "src/store.ts")) == {
        "src/grouped.ts": ["uses save"],
        "src/index.ts": ["uses save"],
        "src/money.ts": ["defines cents"],
        "src/renamed.ts": ["uses save"],
        "src/store.ts": ["given"],
    }


def test_a_rule_brings_its_spec_and_its_other_end(project):
    files = {"a/store.py": "rows = []", "b/door.py": "def door(): ...", "c/rows.py": "x = 'rows'"}
    project.write({**files, "rules/Rules.spec.md": spec(("rows", "door"))})

    assert reasons(economy(project, "a/store.py")) == {
        "a/store.py": ["given"],
        "b/door.py": ["chokepoint rules/rule 0"],
        "rules/Rules.spec.md": ["invariant rules/rule 0"],
    }
    assert reasons(economy(project, "b"))["a/store.py"] == ["protected rules/rule 0"]
    assert list(reasons(economy(project, "c/rows.py"))) == ["c/rows.py"]


def test_changes_include_the_users_of_a_deleted_file_and_leave_the_index_alone(project):
    project.write(SCRIPT).commit().git("switch", "-qc", "topic")
    project.write({"src/committed.ts": "1"}).commit()
    project.write({"src/money.ts": None, "src/new.ts": "2", "src/other.ts": SCRIPT["src/other.ts"]})
    index = (project.root / ".git/index").read_bytes()

    changed, since = economy(project, "--changed"), economy(project, "--since", "main")

    assert changed["given"] == ["src/money.ts", "src/new.ts"]
    assert "src/index.ts" in reasons(changed) and "src/money.ts" not in reasons(changed)
    assert since["given"] == ["src/committed.ts", *changed["given"]]
    assert (project.root / ".git/index").read_bytes() == index


def test_a_new_file_changes_where_a_cached_import_leads(project):
    project.write({"use.py": "from app import late\nlate.x", "app/__init__.py": ""})
    assert "use.py" in reasons(economy(project, "app/__init__.py"))

    assert "use.py" in reasons(economy(project.write({"app/late.py": "x = 1"}), "app/late.py"))


def test_an_adopted_folder_hears_of_its_users_elsewhere_in_the_repository(project):
    files = {"lib/Lib.spec.md": "# Lib\n\nA lib.\n", "lib/a.ts": "export const a = 1;"}
    files |= {"web/b.ts": "import { a } from '../lib/a';"}
    project.write({**files, "coherence.config.json": {"projects": ["lib"]}})

    assert reasons(economy(project, "a.ts", cwd="lib"))["../web/b.ts"] == ["uses a"]


def test_a_limit_keeps_the_closest_and_counts_the_rest(tmp_path):
    done = copy_shop(tmp_path / "shop").cli("query", "economy", "api/store.py", "--limit", "3")

    head, *listed, last = done.stdout.splitlines()
    assert head.startswith("To read: 4 files")
    assert [line.split()[1] for line in listed] == [
        "api/Api.spec.md:",
        "api/sessions.py:",
        "api/store.py:",
    ]
    assert last.startswith("Not listed: 1 less closely tied file")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "Name a file"),
        (("src/stor.ts",), "src/store.ts"),
        (("../elsewhere",), "outside the project"),
        (("--since", "--output=x"), "names no commit"),
    ],
)
def test_bad_input_is_named(project, arguments, words):
    done = project.write(SCRIPT).commit().cli("economy", *arguments)

    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
