import subprocess
import venv

import pytest

from coherence.workspace.copies import throwaway_copy

FINDER = """
import importlib.util, sys
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.insert(0, Finder)
"""


def output(copy, *command):
    return subprocess.check_output(command, cwd=copy.root, env=copy.env, text=True).strip()


def test_it_is_the_tree_as_it_stands_and_writes_stay_in_it(project):
    project.write({".gitignore": "built/\n", "app/a.py": "old", "gone.py": ""}).commit()
    project.write({"app/a.py": "new", "gone.py": None, "fresh.py": "", "built/x": "made"})
    (project.root / "link").symlink_to(project.root / "app/a.py")
    with throwaway_copy(project.root / "app") as copy:
        top = copy.root.parent
        assert (copy.root / "a.py").read_text() == "new"
        assert {p.name for p in top.iterdir()} == {".gitignore", "app", "built", "fresh.py", "link"}
        (top / "link").write_text("changed")
        (top / "built/x").write_text("changed")
    assert (project.read("app/a.py"), project.read("built/x")) == ("new", "made")
    assert not top.exists()


@pytest.mark.parametrize("kind", ["path", "finder"])
def test_an_editable_install_leads_to_the_copy(project, kind):
    project.write({"src/shop/__init__.py": "", "src/shop/tax.py": "RATE = 1"})
    venv.create(project.root / ".venv")
    site = next(project.root.glob(".venv/lib/*/site-packages"))
    (site / "finder.py").write_text(FINDER.format(f"{project.root}/src/shop/__init__.py"))
    (site / "shop.pth").write_text(f"{project.root}/src" if kind == "path" else "import finder")
    with throwaway_copy(project.root) as copy:
        (copy.root / "src/shop/tax.py").write_text("RATE = 2")
        assert output(copy, ".venv/bin/python", "-c", "import shop.tax as t; print(t.RATE)") == "2"
    assert (site / "shop.pth").exists()


def test_a_workspace_package_leads_to_the_copy(project):
    project.write(
        {
            "packages/tax/index.js": "module.exports = 1",
            "node_modules/@other/ten/index.js": "module.exports = 10",
            "node_modules/@shop/.keep": "",
        }
    )
    (project.root / "node_modules/@shop/tax").symlink_to("../../packages/tax")
    with throwaway_copy(project.root) as copy:
        (copy.root / "packages/tax/index.js").write_text("module.exports = 2")
        assert output(copy, "node", "-p", "require('@shop/tax') + require('@other/ten')") == "12"
