import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.editing import Editor, plain_site
from support.project import Project

HOME, LOGIN, NEW = "web/home.html", "web/login.html", "web/parts/new.html"
# Ends itself, as a kill would, at the given one of its file operations.
CUT_SHORT = """
import os, sys
from coherence.cli.main import main
left = int(sys.argv.pop(1))
def hook(event, arguments):
    global left
    if event in ("os.rename", "os.chmod", "os.remove") and os.getcwd() in str(arguments[0]):
        if (left := left - 1) < 0:
            os._exit(9)
sys.addaudithook(hook)
main()
"""


def files(site):
    found = (site.root / "web").rglob("*")
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in found}


def edited(project):
    site = plain_site(project).without_renders()
    site.write({HOME: b"\xef\xbb\xbf<h1>Not committed</h1>\r\n"})
    (site.root / HOME).chmod(0o640)
    (site.root / LOGIN).chmod(0o750)
    before = files(site)
    site.begin("page", HOME, LOGIN, create=[NEW])
    site.write({HOME: None, LOGIN: None, NEW: "<p>New</p>"}).write({HOME: "<h1>Edited</h1>"})
    return site, before


@pytest.mark.parametrize("has_git", [True, False])
def test_an_open_edit_gets_its_bytes_and_modes_back_and_nothing_else(project, has_git):
    if not has_git:
        project.commit = lambda: subprocess.run(["rm", "-rf", project.root / ".git"]) and project
    site, before = edited(project)
    site.write({"notes.md": "Mine"})

    done = site.edit("rollback")

    assert (sorted(done["restored"]), done["untouched"]) == ([HOME, LOGIN, NEW], ["notes.md"])
    assert files(site) == before and site.read("notes.md") == "Mine"
    assert "rolled back already" in site.refused("rollback")


def test_a_committed_edit_is_not_rolled_back_over_later_work(project):
    site, before = edited(project)
    site.edit("verify")
    Project.commit(site).write({HOME: "<h1>Later</h1>"})
    later = files(site)

    assert HOME in site.refused("rollback") and files(site) == later
    site.edit("rollback", "--force")
    assert files(site) == before


@pytest.mark.full
@pytest.mark.parametrize("operations", range(8))
def test_a_rollback_that_was_killed_is_finished_by_the_next(project, operations):
    site, before = edited(project)
    site.edit("verify")
    command = [sys.executable, "-c", CUT_SHORT, str(operations), "edit", "rollback"]

    assert subprocess.run(command, cwd=site.root, env=os.environ).returncode == 9

    assert "cut short" in site.refused("begin", "More", "--scope", "page", "--modify", HOME)
    site.edit("rollback")
    assert files(site) == before


def test_a_secret_is_never_copied_and_that_is_said_first(project):
    site = plain_site(project).without_renders().write({"web/.env": "KEY=one\n"})
    assert "cannot be rolled back" in site.begin("page", HOME, "web/.env")["warnings"][0]
    site.write({"web/.env": "KEY=two\n", HOME: "<h1>Edited</h1>"})

    done = site.edit("rollback", status=1)

    assert (done["restored"], list(done["unrestorable"])) == ([HOME], ["web/.env"])
    assert site.read("web/.env") == "KEY=two\n"


def test_what_a_rollback_discards_is_kept(project):
    site, _ = edited(project)
    site.write({"web/style.css": "/* An hour of a person's work. */"})
    site.write({"web/about.html": "<p>Theirs</p>"})
    site.edit("begin", "--amend", "--create", "web/about.html")

    said = site.cli("edit", "rollback").stdout

    kept = Path(said.partition("is kept in ")[2].strip())
    texts = {str(p.relative_to(kept)): p.read_text() for p in kept.rglob("*") if p.is_file()}
    assert texts == {HOME: "<h1>Edited</h1>", NEW: "<p>New</p>", "web/about.html": "<p>Theirs</p>"}
    assert "«As asked»" in said and "hour" in site.read("web/style.css")


@pytest.mark.parametrize("has_ids_by_then", [False, True])
def test_ds_sync_leaves_what_a_person_writes_meanwhile(project, has_ids_by_then):
    card, other = project.root / "src/card.tsx", project.root / "src/other.tsx"
    # The build stands in for a person who saves a file while it runs.
    when = "" if has_ids_by_then else "!"
    build = f"if {when} grep -q CID src/card.tsx; then echo '// Mine' >> '{card}'; fi"
    main = 'import { createRoot } from "react-dom/client";\ncreateRoot(x).render(<Card />);\n'
    project.write(
        {
            "coherence.config.json": {"ui": {"build": build, "typecheck": "true", "serve": "true"}},
            "package.json": {"dependencies": {"vite": "7", "react": "19"}},
            "index.html": '<script type="module" src="/src/main.tsx"></script>',
            "src/main.tsx": 'import { Card } from "./card";\n' + main,
            "src/card.tsx": "export const Card = () => <p />;\n",
            "src/other.tsx": "export const Other = () => <p />;\n",
        }
    )

    done = Editor(project.commit().root).without_renders().cli("edit", "ds-sync")

    assert done.returncode and "src/card.tsx" in done.stdout + done.stderr
    assert "// Mine" in card.read_text() and "CID" not in other.read_text()
