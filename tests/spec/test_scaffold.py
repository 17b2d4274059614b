import json

import pytest


def test_from_nothing_to_a_bullet_that_reads(project):
    project.cli("scaffold", "component", "src/order_store", "Keeps orders.")
    arguments = ("scaffold", "invariant", ".", "Rows have one door.", "--kinds", "read")

    printed = project.cli(*arguments, cwd="src/order_store")
    before = project.read("src/order_store/OrderStore.spec.md")
    project.cli(*arguments, "--write", cwd="src/order_store")

    assert project.read("src/order_store/OrderStore.spec.md") == before + printed.stdout
    found = json.loads(project.cli("spec", "--json").stdout)
    assert found["problems"] == []
    assert found["invariants"][0]["unanswered"] == ["scoped-reads", "redaction"]
    assert [value["key"] for value in found["unfilled"]][:2] == ["protects", "chokepoint"]


@pytest.mark.parametrize(
    ("head", "glue", "tail"),
    [
        (b"\xef\xbb\xbf# A\r\n\r\nB.\r\n## Invariants\r\n- a: b\r\n", b"", b"\r\n## folded\r\n"),
        (b"# A\n\nB.\n## invariants\n- a: b\n  because: c", b"\n", b""),
        (b"# A\n\nB.\n", b"\n## invariants\n", b""),
    ],
    ids=["crlf-mid-file", "no-final-newline", "no-section"],
)
def test_write_keeps_every_other_byte(project, head, glue, tail):
    project.write({"A.spec.md": head + tail})
    arguments = ("scaffold", "invariant", ".", "Holds.", "--totality-oracle", "--name", "new")
    bullet = project.cli(*arguments).stdout.encode()

    project.cli(*arguments, "--write")

    bullet = bullet.replace(b"\n", b"\r\n") if tail else bullet
    assert b"via:" in bullet
    assert (project.root / "A.spec.md").read_bytes() == head + glue + bullet + tail


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["component", "app", "Again."], "holds one spec"),
        (["component", "../elsewhere", "Intent."], "outside the project"),
        (["component", "dist", "Intent."], "ignored"),
        (["component", "lib", " "], "intent"),
        (["invariant", "ap", "Holds.", "--write"], "Did you mean «app»"),
        (["invariant", "app", "Holds.", "--name", "door", "--write"], "taken"),
        (["invariant", "app", "Holds.", "--name", "a: b", "--write"], "colon"),
        (["invariant", "app", "Holds.", "--kinds", "reed", "--write"], "«read»"),
        (["invariant", "app", "Holds.", "--crossing", "a -> b", "--write"], "trust level"),
    ],
)
def test_bad_input_writes_nothing(project, spec, arguments, said):
    project.write({"app/App.spec.md": spec("## invariants\n- door: A."), ".gitignore": "dist/"})
    project.commit()

    done = project.cli("scaffold", *arguments)

    assert (done.returncode, said in done.stderr) == (2, True)
    assert project.git("status", "--porcelain", "--ignored") == ""
