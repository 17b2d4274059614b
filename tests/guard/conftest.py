"""Commands in these tests are only ever judged as text."""

import pytest
from support.project import Project


@pytest.fixture
def shop(tmp_path, home):
    """Has an edit, untracked files, a stash, a worktree with work, and an unmerged branch."""
    shop = Project(home / "code/shop")
    names = "src/app.py src/old.py src/build/tool.py docs/guide.md tests/test_app.py README.md"
    shop.write(dict.fromkeys(names.split(), "x = 1\n"))
    shop.write(
        {".gitignore": "node_modules/\ndist/\n*.log\n.env\n*.sqlite3\n", "package.json": "{}"}
    )
    shop.commit()
    shop.git("branch", "merged-work")
    shop.git("checkout", "-qb", "unmerged-work")
    shop.write({"feature.py": "y = 1\n"}).commit()
    shop.git("checkout", "-qb", "feature", "main")
    shop.write({"docs/more.md": "More.\n"}).commit()
    shop.git("worktree", "add", "-q", "../busy", "main")
    shop.git("worktree", "add", "-q", "--detach", "../idle")
    shop.write({"../busy/README.md": "Edited.\n", "README.md": "Stashed.\n"})
    shop.git("stash", "-q")
    others = "src/new.py notes.txt node_modules/a/index.js dist/app.js build/lib.o app.log .env"
    others += " db.sqlite3 src/__pycache__/app.pyc ../other/main.py ../../Documents/tax.pdf"
    shop.write(dict.fromkeys(others.split(), "z = 1\n") | {"src/app.py": "x = 2\n"})
    shop.write({".env": "DEBUG=1\nDATABASE_URL=x\nSECRET=dummy\n"})
    (shop.root / "papers").symlink_to(home / "Documents")
    shop.git("add", "papers")
    shop.git("commit", "-qm", "Link")
    return shop
