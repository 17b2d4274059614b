"""The record of what each actor read and wrote."""

import pytest
from support.session import APP, Session

from coherence.shell.script import parse
from coherence.shell.shown import shown_files
from coherence.workspace.touches import read_touches


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cat a.py b.py", {"a.py": True, "b.py": True}),
        ("cat *.py", {"a.py": True, "b.py": True}),
        ("cd sub && nl ../a.py | sed -n 1,9p", {"a.py": False}),
        ("bash -lc 'head a.py; cat a.py'", {"a.py": True}),
        ("wc -l a.py; head a.py", {"a.py": False}),
        ("rg -n x a.py", {"a.py": False}),
        ("cat 'sub/[id].tsx' sub/[id].tsx", {"sub/[id].tsx": True}),
        ("grep x *.py; rg x sub; grep -l x a.py", {}),
        ("cat a.py > copy; cat b.py | wc -l; cp a.py c.py", {}),
        ("python a.py; sed -i s/x/y/ b.py; cat absent.py", {}),
    ],
)
def test_a_shell_line_shows_only_what_it_prints(project, line, expected):
    root = project.write({"a.py": "x", "b.py": "x", "sub/[id].tsx": "x"}).root

    shown = shown_files(parse(line, str(root)))

    assert shown == {f"{root}/{path}": whole for path, whole in expected.items()}


def test_each_session_and_subagent_has_its_own_record(project, home):
    root = project.write(APP).commit().root
    (root / "link.py").symlink_to("app/store.py")
    main, helper = Session(project), Session(project, agent="sub-1")

    main.begin("Read", file_path=str(root / "link.py"))[1]()
    main.begin("Read", file_path=str(root / "app/__init__.py"))  # Refused, so it never ends.
    main.begin("Read", file_path=str(root / "absent.py"))[1]("PostToolUseFailure")
    main.begin("Read", file_path=str(home / ".gitconfig"))[1]()
    helper.begin("Read", file_path="app/views.py", offset=3, limit=1)[1]()
    helper.shell("cat App.spec.md")
    main.write("notes.txt", "hello")
    helper.stop()

    assert [(t.actor.session, t.actor.subagent, t.act, t.path) for t in read_touches(root)] == [
        ("one", None, "read", "app/store.py"),
        ("one", "sub-1", "glanced", "app/views.py"),
        ("one", "sub-1", "read", "App.spec.md"),
        ("one", None, "wrote", "notes.txt"),
        ("one", "sub-1", "stopped", ""),
    ]
