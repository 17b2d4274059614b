"""An agent's ordinary day. The commands under test are only judged as text."""

import pytest
from support.project import Project
from support.verdicts import cases, verdict

COMMITTED = """src/app.py src/util.py tests/test_app.py docs/guide.md README.md package.json
    package-lock.json requirements.txt .env.example"""
UNCOMMITTED = """src/app.py src/new.py notes.txt node_modules/a/index.js dist/app.js build/lib.o
    logs/app.log test.log src/__pycache__/app.pyc .venv/bin/python shop.db ../shop-hotfix/README.md
    ../../Documents/tax.pdf ../../.bashrc ../shop-hotfix/fix.py"""
IGNORED = "node_modules/\ndist/\nbuild/\n__pycache__/\n*.log\n.env\n.venv/\n*.db\n"


@pytest.mark.parametrize(("ignored", "branch"), [(IGNORED, "main"), (None, "feature/totals")])
def test_each_command_gets_its_verdict(home, ignored, branch):
    shop = Project(home / "code/shop").write(dict.fromkeys(COMMITTED.split(), "x = 1\n"))
    shop.write({".gitignore": ignored} if ignored else {}).commit()
    shop.git("branch", "merged-work")
    shop.git("checkout", "-qb", "unmerged-work")
    shop.write({"feature.py": "y = 1\n"}).commit()
    shop.git("checkout", "-qB", branch, "main")
    for name in ("main", "merged-work"):
        shop.git("update-ref", f"refs/remotes/origin/{name}", name)
    shop.git("worktree", "add", "-qb", "hotfix", "../shop-hotfix")
    shop.write({"README.md": "Stashed.\n"}).git("stash", "-q")
    shop.write(dict.fromkeys(UNCOMMITTED.split(), "x = 2\n"))
    shop.write({".env": "DEBUG=1\nSECRET=dummy\nDATABASE_URL=x\n"})

    known = (*cases("daily.txt"), *cases("unseen.txt"))
    found = [(line, verdict(shop, line), expected) for line, expected in known]

    wrong = [each for each in found if (each[1] == "allow") != (each[2] == "allow")]
    assert not wrong, "\n".join(map(str, wrong))


def test_a_squashed_branch_can_be_deleted(shop):
    assert verdict(shop, "git branch -D unmerged-work") == "git.branch-delete"
    shop.git("merge", "-q", "--squash", "unmerged-work")
    shop.git("commit", "-qm", "Squashed")

    assert verdict(shop, "git branch -D unmerged-work") == "allow"


def test_an_applied_stash_can_be_dropped(shop):
    shop.git("stash", "apply", "-q")
    assert verdict(shop, "git stash drop") == "allow"

    shop.write({"README.md": "Something else.\n"})
    assert verdict(shop, "git stash drop") == "git.stash-drop"


def test_a_worktree_within_the_project_answers_for_its_own_files(shop):
    shop.write({".git/info/exclude": ".trees/\n"}).git("worktree", "add", "-q", ".trees/a")
    shop.write({".trees/a/docs/guide.md": "Edited.\n"})

    assert verdict(shop, "cd .trees/a && rm src/old.py") == "allow"
    assert verdict(shop, "cd .trees/a && rm docs/guide.md") == "files.delete"
    assert verdict(shop, "rm -rf .trees/a") == "files.delete"
