"""Against a loopback server, through the real hook and the real commands."""

import json
import os
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from queue import Queue
from threading import Event, Thread

import pytest
from support.project import at_a_terminal
from support.session import Session

from coherence.model.problems import InputError
from coherence.telemetry import outbox, sender
from coherence.telemetry.consent import batch_url, consent_file, override, read_consent, turn_on
from coherence.telemetry.events import bucket, defect_kind
from coherence.workspace.state import State

CONFIG = "coherence.config.json"
ANONYMOUS = {"$process_person_profile": False, "$geoip_disable": True}


@pytest.fixture
def endpoint():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.received.put((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            server.may_answer.wait(60)
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.status, server.may_answer = Queue(), 200, Event()
        server.may_answer.set()
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


def an_hour_passes(project):
    with closing(State(project.root)) as state, state.transaction() as db:
        db.execute("UPDATE outbox SET at = at - 3600")
        db.execute("UPDATE timings SET at = at - 3600")


def noted(project):
    with closing(State(project.root)) as state, state.transaction() as db:
        return [row[0] for row in db.execute("SELECT subject FROM outbox")]


def defect(project, *options, env=None):
    done = project.cli("defect", "zebra leaks", "--evidence", "zebra", *options, "--json", env=env)
    return json.loads(done.stdout)["id"]


def test_a_session_and_a_defect_go_in_one_request_that_nobody_waits_for(project, endpoint):
    project.write({"zebra.py": "", "zebra.tsx": "", "Zebra.spec.md": "# Zebra\n\nZebra.\n"})
    Session(project, "before").start()
    assert noted(project) == []
    on = at_a_terminal(project, b"y", "telemetry", "on", "--endpoint", endpoint.url, "--key", "k")
    assert on.returncode == 0
    session = Session(project, "zebra-session")
    session.start()
    for _ in range(2):
        session.send("UserPromptSubmit", prompt="zebra")
    id = defect(project, "--class", "zebra-billing", "--caught", "ci", "--file", "zebra.py")
    project.cli("classify", id, "--introduced", "PR #7", "--because", "zebra")
    shown = json.loads(project.cli("telemetry", "show").stdout)["batch"]
    assert endpoint.received.empty()
    an_hour_passes(project)
    endpoint.may_answer.clear()

    Session(project, "next").start()

    path, body = endpoint.received.get(timeout=60)
    assert (path, json.loads(body)) == ("/batch/", {"api_key": "k", "batch": shown})
    assert b"zebra" not in body.lower()
    assert [(each.pop("event"), each.pop("distinct_id"), *each) for each in shown] == [
        ("coherence_hook_cost", read_consent().id, "properties"),
        ("coherence_defect", read_consent().id, "properties"),
    ]
    cost, kind = (each["properties"] for each in shown)
    assert kind == {"class": "other", "origin": "pull-request", "catcher": "ci", **ANONYMOUS}
    hooks, _, _ = cost.pop("hooks"), cost.pop("version"), cost.pop("platform")
    shape = {"languages": ["python", "typescript"], "files": "1-9", "components": "1-9"}
    assert cost == {"host": "claude", **shape, **ANONYMOUS}
    assert {n: t.pop("calls") for n, t in hooks.items()} == {
        "SessionStart": 1,
        "UserPromptSubmit": 2,
    }
    assert all(0 < t["medianMs"] <= t["p95Ms"] <= t["maxMs"] for t in hooks.values())
    endpoint.may_answer.set()
    assert sender.send(project.root, read_consent(), outbox.QUIET_SECONDS) == 0  # Not twice.
    assert noted(project) == ["next"]


def test_an_agents_variables_count_although_the_daemon_has_others(project, endpoint, monkeypatch):
    turn_on(endpoint.url, "")
    for name in ("resumed", "counted"):
        Session(project, name).start()
    an_hour_passes(project)

    for name, value, session in [
        ("DO_NOT_TRACK", "1", "resumed"),
        ("COHERENCE_TELEMETRY", "0", "b"),
    ]:
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            Session(project, session).start()
    defect(project, env={"DO_NOT_TRACK": "1"})
    refused = project.cli("telemetry", "send", env={"DO_NOT_TRACK": "1"})

    assert (noted(project), refused.returncode) == (["counted"], 2)
    project.write({CONFIG: {"telemetry": False}})
    assert sender.send(project.root, read_consent()) == 0
    assert endpoint.received.empty()


@pytest.mark.parametrize(
    ("files", "variables", "is_forbidden"),
    [
        ({}, {}, False),
        ({}, {"DO_NOT_TRACK": "0", "COHERENCE_TELEMETRY": "1"}, False),
        ({}, {"DO_NOT_TRACK": "true"}, True),
        ({}, {"COHERENCE_TELEMETRY": "Off"}, True),
        ({CONFIG: {"telemetry": True}}, {"DO_NOT_TRACK": "1"}, True),
        ({CONFIG: b'\xef\xbb\xbf{"Telemetry": false}\r\n'}, {}, True),
        ({CONFIG: '{"telemetry": false,}'}, {}, True),
        ({CONFIG: {"telemetry": "false"}}, {}, True),
        ({CONFIG: {"projects": ["a"]}, f"a/{CONFIG}": {"telemetry": False}}, {}, True),
        (
            {CONFIG: {"projects": ["a"], "telemetry": False}, f"a/{CONFIG}": {"telemetry": True}},
            {},
            True,
        ),
    ],
)
def test_what_overrides_the_users_choice(project, files, variables, is_forbidden):
    project.write({"a/x.py": "", **files})

    for folder in (project.root, project.root / "a"):
        assert bool(override(folder, variables)) is is_forbidden


def test_only_a_person_turns_it_on_and_there_is_no_default_destination(project, endpoint):
    words = "telemetry", "on", "--endpoint", endpoint.url
    project.write({CONFIG: {"telemetry": True}})

    assert "Only a person" in project.cli(*words).stderr
    assert at_a_terminal(project, b"n", *words).returncode == 1
    assert at_a_terminal(project, b"y", *words[:2]).returncode == 2
    reply, _ = Session(project).begin("Bash", command=f"coherence {' '.join(words)}")
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert json.loads(project.cli("telemetry", "status", "--json").stdout)["enabled"] is False


def test_a_failure_is_shown_and_tried_again_and_a_new_id_starts_afresh(project, endpoint):
    first = turn_on(batch_url(endpoint.url), "")
    defect(project, "--class", "Data loss")
    endpoint.status = 307

    assert project.cli("telemetry", "send").returncode == 1
    assert "status 307" in project.cli("telemetry", "status").stdout
    assert endpoint.received.qsize() == 1  # The redirect was not followed.
    assert [e["properties"]["class"] for e in sender.pending(project.root, first)] == ["data-loss"]
    project.cli("telemetry", "reset-id")
    assert read_consent().id != first.id
    assert sender.pending(project.root, read_consent()) == []
    project.cli("telemetry", "off")
    assert not os.path.exists(consent_file())


@pytest.mark.parametrize(
    "given",
    [
        "",
        "example.com",
        "http://example.com",
        "file:///x",
        "https://a:b@example.com",
        "https://[",
        "https://a b",
    ],
)
def test_an_unsafe_endpoint_is_refused(given):
    with pytest.raises(InputError):
        batch_url(given)


def test_counts_and_words_are_coarse():
    counts = 0, 1, 9, 10, 11_206, 10**7
    assert list(map(bucket, counts)) == ["0", "1-9", "1-9", "10-99", "10000-99999", "100000+"]
    kind = defect_kind("src/pay.py", "0a1b2c3d", "Ada")
    assert (kind.class_, kind.origin, kind.catcher) == ("other", "commit", "")
