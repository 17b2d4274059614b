"""A monorepo's registry, weakened from outside the adopted folder."""

import pytest
from support.project import at_a_terminal
from support.session import Session
from support.weakenings import CONFIG, FILES, ids_in, weakenings

REGISTRY = {"projects": ["shop", "tools"]}


@pytest.fixture
def repository(project):
    files = {f"shop/{path}": text for path, text in FILES.items() if path != CONFIG}
    return project.write({**files, "tools/a.py": "", CONFIG: REGISTRY}).commit()


def set_keys(session, keys):
    _, end = session.begin("Write", file_path=str(session.project.root / CONFIG), content="")
    session.project.write({CONFIG: REGISTRY | keys})
    return end()


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"features": {"chokepoints": "off"}}, "turned down"),
        ({"ignore": ["shop/legacy"]}, "leaves «shop/legacy» unchecked"),
        ({"references": "project"}, "no longer has the whole repository searched"),
        ({"chokepointFrom": "outside legacy"}, "no longer applies in «legacy»"),
        ({"testDirs": ["legacy"]}, "excuses a bypass"),
    ],
)
def test_it_is_told_once_holds_and_fails_the_folder_until_approved(repository, keys, told):
    session = Session(repository)

    heard = set_keys(session, keys)

    (id,) = ids_in(heard)
    assert told in heard
    assert id in session.stop()["reason"]
    assert ids_in(Session(repository, "two").start()) == [id]
    assert [each["id"] for each in weakenings(repository, cwd="shop")] == [id]
    assert id in repository.cli("diff", cwd="shop").stdout
    assert at_a_terminal(repository, b"y", "approve", id).returncode == 0
    assert weakenings(repository, cwd="shop") == []


@pytest.mark.parametrize("left", [["tools"], []])
def test_a_folder_taken_off_the_list_is_told(repository, left):
    session = Session(repository)

    assert "no longer lists «shop»" in set_keys(session, {"projects": left})
    assert session.is_held()
    assert "no longer lists «shop»" in repository.cli("run").stdout


def test_other_work_outside_is_silent_and_a_reserved_act_is_refused_there(repository):
    session = Session(repository)

    assert session.write("notes.md", "Notes\n") + set_keys(session, {"name": "all"}) == ""
    assert not (repository.root / ".coherence").exists()
    reply, _ = session.begin("Bash", command="coherence hooks uninstall")
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
