"""`why` gives one answer for a symbol, whether or not a daemon holds the code."""

from support.rules import spec

from coherence.daemon.calls import declaring_if_warm


def test_a_warm_daemon_finds_the_same_declarations(project):
    project.write(
        {
            "App.spec.md": spec(("rows in store.py", "store.py")),
            "store.py": "rows = []\n\ndef fresh():\n    pass\n",
            "user.py": "from store import fresh\n",
            "web/page.ts": "export function fresh() {}\n",
        }
    )
    assert declaring_if_warm(project.root, "fresh") is None
    project.cli("run")
    project.write({"late.py": "class Box:\n    def fresh(self):\n        pass\n"})

    found = declaring_if_warm(project.root, "fresh")
    warm = project.cli("why", "fresh").stdout
    project.cli("serve", "--stop")

    assert list(found) == ["late.py", "store.py", "web/page.ts"]
    assert warm == project.cli("why", "fresh").stdout
    assert "fresh is declared in late.py, store.py, web/page.ts." in warm
