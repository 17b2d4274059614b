from support.editing import plain_site
from support.session import Session

HOME = "web/home.html"


def denial(session, tool, **fields):
    reply = session.begin(tool, **fields)[0].get("hookSpecificOutput", {})
    return reply["permissionDecisionReason"] if reply.get("permissionDecision") == "deny" else ""


def test_ui_writes_stay_within_the_open_edit(project):
    site = plain_site(project).without_renders()
    agent, peer = Session(site), Session(site, "two")

    def writing(path):
        return denial(agent, "Write", file_path=str(site.root / path), content="x")

    assert "edit_begin" in agent.start()
    assert "edit_begin" in writing(HOME)
    assert "edit_begin" in denial(agent, "Bash", command="cd web && sed -i s/a/b/ home.html")
    assert not (writing("web/README.md") or writing("api/main.ts"))
    assert not denial(agent, "Bash", command="cat web/home.html > /dev/null")

    site.begin("page", HOME)
    agent.write(HOME, "<h1>Welcome</h1>")
    assert "amend" in writing("web/style.css")
    for command in (
        "edit verify --json --no-render",
        "edit renders off",
        "edit ds-sync --no-render",
    ):
        assert "Only a person" in denial(agent, "Bash", command=f"coherence {command}")
    assert not denial(agent, "Bash", command="coherence edit verify")
    assert not peer.is_held()
    assert "still open" in agent.stop()["reason"]
    assert not agent.is_held()


def test_a_write_that_the_command_did_not_show_is_called_unverified(project):
    agent = Session(plain_site(project.write({"paint.sh": 'echo more >> "$1"'})))

    assert "unverified" in agent.shell(f"sh paint.sh {HOME}")
    assert "unverified" not in agent.shell("sh paint.sh web/README.md")


def test_at_the_level_note_a_write_goes_through(project):
    site = plain_site(project)
    site.swap("coherence.config.json", '"ui"', '"features": {"ui": "note"}, "ui"').commit()

    reply = Session(site).begin("Write", file_path=str(site.root / HOME), content="x")[0]

    assert set(reply["hookSpecificOutput"]) == {"hookEventName", "additionalContext"}
