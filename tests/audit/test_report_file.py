"""What `coherence report --out` may replace."""

import pytest


@pytest.mark.parametrize(
    "content",
    [b"My notes.\n", b"# Agent audit of our team\n\nBy hand.\n", b'{"since": null}', b"\xff\0"],
)
def test_a_file_that_is_no_report_is_kept(project, content):
    (out := project.root / "notes.md").write_bytes(content)

    done = project.cli("report", "--out", "notes.md")

    assert (done.returncode, out.read_bytes()) == (2, content)
    assert "notes.md exists and is not an earlier report" in done.stderr


@pytest.mark.parametrize("form", [(), ("--json",), ("--json", "--today")])
def test_an_earlier_report_is_replaced_even_as_an_editor_saved_it(project, form):
    out = project.root / "reports/audit"
    assert project.cli("report", *form, "--out", str(out)).returncode == 0
    out.write_bytes(b"\xef\xbb\xbf" + out.read_bytes().replace(b"\n", b"\r\n"))

    assert project.cli("report", "--session", "later", "--out", str(out)).returncode == 0
    assert out.read_text().startswith("# Agent audit of") and "session `later`" in out.read_text()
