import json
import subprocess
import sys
from contextlib import closing

import pytest
from support.project import Project
from support.rules import spec
from support.session import APP, BYPASS

from coherence.journal.records import PERSON, Approval
from coherence.journal.writer import Writer

OLD = BYPASS.replace("view", "old")
FIXED = OLD.replace("rows", "door()")
RULE = ("rows in app/store.py", "door")


def review(project, *base, **where):
    done = project.cli("diff", *(base or ["main"]), "--json", "--no-server", **where)
    assert done.stderr == ""
    found = json.loads(done.stdout)
    assert done.returncode == (found["verdict"] != "pass")
    return found


def places(items):
    return [f"{item['file']}:{item['line']}" for item in items]


def test_a_review_tells_what_the_branch_did(branch):
    branch.git("switch", "-q", "main")
    branch.write({"app/later.py": BYPASS}).cli("decide", "On main", "--because", "Later.")
    branch.commit().git("switch", "-q", "topic")
    branch.write({"app/old.py": FIXED, "App.spec.md": APP["App.spec.md"] + "- kind: Be kind.\n"})
    branch.cli("decide", "One table", "--over", "Two", "--because", "It is simpler.")
    branch.commit().write({"app/views.py": BYPASS})

    found = review(branch, cwd="app")

    assert found["verdict"] == "fail"
    assert places(found["newBypasses"]) == ["app/views.py:4"]
    assert places(found["fixedBypasses"]) == ["app/old.py:4"]
    assert [item["invariant"] for item in found["rulesAdded"]] == ["./kind"]
    (decision,) = found["decisions"]
    assert "«One table»" in decision["message"] and "Over: «Two»" in decision["notes"]


@pytest.mark.parametrize(
    "files",
    [
        pytest.param({}, id="nothing"),
        pytest.param({"app/old.py": ("# Shifted.\n" + OLD).replace("\n", "\r\n")}, id="shifted"),
        pytest.param({"app/old.py": None, "app/moved.py": OLD}, id="file-renamed"),
        pytest.param({"app/old.py": OLD.replace("old", "renamed")}, id="function-renamed"),
        pytest.param(
            {"App.spec.md": APP["App.spec.md"].replace("rule 0", "new")}, id="rule-renamed"
        ),
        pytest.param(
            {
                "App.spec.md": spec(("table in app/store.py", "door")),
                "app/store.py": APP["app/store.py"].replace("rows", "table"),
                "app/old.py": OLD.replace("rows", "table"),
            },
            id="thing-renamed",
        ),
    ],
)
def test_an_old_bypass_is_not_the_branchs(branch, files):
    found = review(branch.write(files))

    assert found["verdict"] == "pass"
    assert not any(value for value in found.values() if isinstance(value, list)), found


def test_a_bypass_that_the_branch_causes_in_an_untouched_file_is_new(project):
    use = "from app.alias import thing\n"
    project.write({**APP, "app/alias.py": "thing = 1\n", "app/use.py": use}).commit()

    found = review(project.write({"app/alias.py": "from app.store import rows as thing\n"}))

    assert places(found["newBypasses"]) == ["app/alias.py:1", "app/use.py:1"]


def test_a_new_rule_owns_only_the_bypasses_that_came_with_it(project):
    project.write({**APP, "App.spec.md": spec(), "app/old.py": OLD}).commit()

    found = review(project.write({"App.spec.md": spec(RULE), "app/views.py": BYPASS}))

    assert places(found["newBypasses"]) == ["app/views.py:4"]
    assert "broken by 2 bypasses" in found["rulesAdded"][0]["notes"][-1]


def test_room_left_in_a_baseline_is_not_for_taking(project):
    project.write({**APP, "app/old.py": OLD}).cli("baseline")
    project.write({"app/old.py": FIXED}).commit()

    found = review(project.write({"app/old.py": OLD}))

    assert (found["verdict"], places(found["newBypasses"])) == ("fail", ["app/old.py:4"])


def test_a_frozen_site_that_moves_is_new(project):
    project.write({**APP, "app/old.py": OLD}).cli("baseline")

    found = review(project.commit().write({"app/old.py": None, "app/moved.py": OLD}))

    assert (found["verdict"], places(found["newBypasses"])) == ("fail", ["app/moved.py:4"])


def test_a_rule_can_be_adopted_with_a_baseline(project):
    project.write({**APP, "App.spec.md": spec(), "app/old.py": OLD}).commit()
    project.write(APP).cli("baseline")

    found = review(project)

    assert found["verdict"] == "pass"
    assert "It has 1 frozen bypass." in found["rulesAdded"][0]["notes"]
    assert found["decisions"][0]["message"].endswith("set the baseline of «rule 0» to 1 use")


@pytest.mark.parametrize("base", ["absent", "origin/main", ""])
def test_a_missing_base_is_not_run(branch, base):
    found = review(branch, base)

    assert found["verdict"] == "not run"
    assert "fetch-depth: 0" in found["notRun"][0]["message"]


def test_a_rule_that_cannot_be_checked_is_not_run_and_fixes_nothing(branch):
    found = review(branch.write({"app/store.py": "def door():\n    pass\n"}))

    assert (found["fixedBypasses"], places(found["notRun"])) == ([], ["App.spec.md:6"])
    assert found["verdict"] != "pass"


def test_before_the_first_commit_everything_is_new(project):
    assert project.write(APP).cli("diff").returncode == 0
    assert "- app/views.py:4: " in project.write({"app/views.py": BYPASS}).cli("diff").stdout


def test_nothing_of_the_users_is_touched_even_from_a_git_hook(branch, tmp_path):
    elsewhere = Project(tmp_path / "elsewhere", init=False).write({"a.py": "mine = 1\n"})
    branch.git("switch", "-q", "main")
    branch.write({"lib/a.py": "theirs = 1\n"}).commit().git("rm", "-rq", "lib")
    (branch.root / "lib").symlink_to(elsewhere.root)
    branch.write({"app/views.py": BYPASS, "app/store.py": APP["app/store.py"]})

    def snapshot():
        paths = [*branch.root.rglob("*"), *elsewhere.root.rglob("*")]
        return {
            path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths if path.is_file()
        }

    before, git = snapshot(), branch.root / ".git"
    found = review(branch, env={"GIT_DIR": str(git), "GIT_INDEX_FILE": str(git / "index")})

    assert places(found["newBypasses"]) == ["app/views.py:4"]
    assert snapshot() == before


def test_a_workspace_package_is_followed_at_the_base_too(project):
    use = 'import { rows } from "store";\n'
    project.write(
        {
            ".gitignore": "node_modules\n",
            "A.spec.md": spec(("rows in store/index.ts", "door")),
            "store/package.json": {"name": "store", "main": "index.ts"},
            "store/index.ts": "export const rows = [];\nexport const door = () => rows;\n",
            "web/old.ts": use,
        }
    ).commit()
    (project.root / "node_modules").mkdir()
    (project.root / "node_modules/store").symlink_to("../store")

    found = review(project.write({"web/new.ts": use, "web/old.ts": "export {};\n"}))

    assert places(found["newBypasses"]) == ["web/new.ts:1"]
    assert places(found["fixedBypasses"]) == ["web/old.ts:1"]


def test_adopted_folders_are_reviewed_together(project):
    own = {**APP, "coherence.config.json": {"references": "project"}, "app/old.py": OLD}
    project.write({f"{folder}/{name}": own[name] for folder in "ab" for name in own})
    project.write({"coherence.config.json": {"projects": ["a", "b"]}}).commit()
    project.write({"a/app/old.py": FIXED, "b/app/views.py": BYPASS})

    found = review(project)

    assert places(found["newBypasses"]) == ["b/app/views.py:4"]
    assert places(found["fixedBypasses"]) == ["a/app/old.py:4"]
    annotations = project.cli("diff", "main", "--format", "github", cwd="b").stdout
    assert "file=b/app/views.py,line=4::" in annotations
    assert found["newBypasses"][0]["invariant"].startswith("b/")
    assert project.cli("baseline").returncode == 0
    assert [each["notes"][-1] for each in review(project)["decisions"]] == ["In «b»"]


def test_a_boundary_is_named_with_its_component(project):
    bounds = "# Web\n\nThe pages.\n\ndepends on: nothing\n"
    project.write({**APP, "web/Web.spec.md": bounds, "web/a.py": "import app.views\n"}).commit()
    project.cli("baseline")
    found = review(project.write({"web/b.py": "import app.views\n"}))

    assert "«declared dependencies of web» to 1 use" in found["decisions"][0]["message"]
    assert "breaks the rule that «web» depends on" in found["newBypasses"][0]["message"]


def test_a_weakening_fails_until_it_is_approved_and_fixes_nothing(branch):
    branch.write({"App.spec.md": spec((RULE[0], "door, app/old.py"))})

    found = review(branch)

    (weakening,) = found["rulesWeakened"]
    assert (found["verdict"], weakening["approved"], found["fixedBypasses"]) == ("fail", False, [])
    approve(branch, weakening["id"])
    found = review(branch)
    assert (found["verdict"], found["rulesWeakened"][0]["approved"]) == ("pass", True)


def test_a_bypass_that_the_branch_freezes_needs_approval(branch):
    branch.write({"app/views.py": BYPASS}).cli("baseline")

    found = review(branch)

    assert (found["verdict"], places(found["newBypasses"])) == ("fail", ["app/views.py:4"])
    approve(branch, found["rulesWeakened"][0]["id"])
    assert review(branch)["verdict"] == "pass"


def test_freezing_what_the_base_had_needs_none(project):
    twice = OLD.replace("store.rows", "store.rows, store.rows")
    project.write({**APP, "app/old.py": twice}).commit()
    project.write({"app/old.py": "# Shifted.\n" + twice}).cli("baseline")

    assert review(project)["verdict"] == "pass"


def approve(project, id):
    writer = Writer(project.root, PERSON, PERSON)
    with closing(writer.index):
        writer.write(Approval, weakening=id, what="It is weakened.", because="It is meant.")


def test_its_two_threads_do_not_race_to_read_the_interpreters_settings():
    script = "import sysconfig, coherence.review.branch; print(sysconfig._CONFIG_VARS is not None)"

    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"
