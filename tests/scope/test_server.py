import json
import socket
import time
from collections import Counter
from urllib.parse import quote, urlsplit

import psutil
import pytest
from support.bank import BYPASS, without_its_rule
from support.browser import scope
from support.records import ask, stored

from coherence.scope.views.summary import verdict

KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *[KEY_LINE] * 60, "-----END PRIVATE KEY-----"])


def test_it_answers_only_its_own_page_on_loopback(bank):
    with scope(bank) as server:
        listening = [c for c in psutil.Process(server.process.pid).net_connections() if not c.raddr]
        assert [each.laddr.ip for each in listening] == ["127.0.0.1"]
        for path in ("/", "/api/summary", "/page/app.js", "/events", "/%C3%A9/", "//api/summary"):
            assert server.send(path)[0] == 403, path
        assert server.send(server.path[:-2] + "/api/summary")[0] == 403
        assert server.send("api/summary", Host="example.test")[0] == 403
        assert server.send("api/summary", Origin="http://example.test")[0] == 403
        assert server.send("api/pinned/acknowledge", "{}")[0] == 403
        assert server.send("page/../server.py")[0] == 404

        status, _, headers = server.send()
        assert status == 200
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert headers["Cache-Control"] == "no-store"
        assert server.send("api/runs?limit=x")[0] == 400
        assert server.act("pinned/acknowledge", id=1)[0] == 400


def test_it_opens_only_the_projects_source_and_masks_secrets(bank, tmp_path):
    (tmp_path / "outside.py").write_text("OUTSIDE = 1\n")
    (bank.root / "linked.py").symlink_to(tmp_path / "outside.py")
    bank.write(
        {
            ".gitignore": "local.py\n",
            "local.py": "LOCAL = 1\n",
            ".env": "PLAIN=words\n",
            "keys.py": f'KEY = """{KEY}"""\nAFTER = "\u202e"\n',
            "old.py": "# coding: latin-1\r\n\x0c\r\nNAME = 'é'\r\n".encode("latin-1"),
        }
    )
    with scope(bank) as server:
        outside = (
            "../outside.py",
            str(tmp_path / "outside.py"),
            "linked.py",
            "web/../../outside.py",
        )
        for file in (*outside, "local.py", ".env", ".git/config", "web", "", "a\0b"):
            status, text, _ = server.send(f"api/source?file={quote(file)}")
            assert (status, list(json.loads(text))) == (400, ["error"]), file

        lines = dict(server.read("source?file=keys.py&line=63")["lines"])
        assert KEY_LINE not in str(lines)
        assert lines[63] == 'AFTER = "\ufffd"'
        assert dict(server.read("source?file=old.py&line=3")["lines"])[3] == "NAME = 'é'"


def test_a_link_printed_for_a_program_cannot_approve_but_the_browsers_can(bank, tmp_path):
    escalation = ask(bank, "escalate", "Drop it?", "--because", "unsure", "--session", "s")["id"]
    opener = tmp_path / "browser"
    opener.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/draft; mv {tmp_path}/draft "$0.link"\n')
    opener.chmod(0o755)
    with scope(without_its_rule(bank), env={"BROWSER": str(opener)}) as server:
        [weakening] = server.read("pinned")["weakenings"]
        assert server.act("pinned/approve", id=weakening["id"])[0] == 403
        assert server.act("pinned/acknowledge", id=escalation, because="keep it")[0] == 200
        assert (stored(bank)[-1]["agent"], stored(bank)[-1].get("human")) == ("unknown", None)

        for _ in range(300):
            time.sleep(0 if (tmp_path / "browser.link").exists() else 0.1)
        ticket = urlsplit((tmp_path / "browser.link").read_text().strip()).path
        server.path = server.send(ticket)[2]["Location"]
        assert server.send(ticket)[0] == 403
        assert server.act("pinned/approve", id=weakening["id"])[0] == 200
        assert server.read("pinned")["weakenings"] == []


def test_a_link_printed_for_an_agent_cannot_answer_an_escalation(bank):
    escalation = ask(bank, "escalate", "Drop it?", "--because", "unsure", "--session", "s")["id"]
    with scope(bank, at_terminal=True, env={"CODEX_THREAD_ID": "t"}) as server:
        assert server.act("pinned/acknowledge", id=escalation, because="go on")[0] == 403
        assert len(server.read("pinned")["escalations"]) == 1


def test_it_works_before_any_spec_and_writes_nothing(bank):
    bank.write(dict.fromkeys(bank.git("ls-files", "*.md", "*.json").split())).commit()
    with scope(bank) as server:
        assert server.read("summary")["headline"] == "No invariant is enforced yet"
        cards = server.read("structure")["drawing"]["cards"]
        assert {"web", "ledger", "rates"} <= {card["folder"] for card in cards}
        for view in ("components", "invariants", "practices", "runs", "journal", "pinned"):
            server.read(view)
        servers = psutil.Process(server.process.pid).children()
    assert server.process.returncode == 0
    assert not any(each.is_running() for each in servers)
    assert bank.git("status", "--porcelain", "--ignored") == ""


def test_an_adopted_folder_shows_a_bypass_from_elsewhere_in_its_repository(bank):
    bank.write({"coherence.config.json": {"projects": ["ledger"]}, "Bank.spec.md": None, **BYPASS})
    assert "ledger" in bank.cli("scope").stderr
    with scope(bank, "--root", "ledger") as server:
        [bypass] = server.read("invariants")["invariants"][0]["bypasses"]
        lines = server.read(f"source?file={bypass['file']}&line={bypass['line']}")["lines"]
        assert lines[0] == [1, "from ledger.rows import ROWS"]


def test_bad_options_are_named(bank):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = bank.cli("scope", "--port", str(taken.getsockname()[1]))
    assert (done.returncode, "Cannot use port" in done.stderr) == (2, True)
    done = bank.cli("scope", "--snapshot")
    assert (done.returncode, "--out" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("counts", "problems", "is_settled", "headline"),
    [
        ({}, 0, True, "No invariant is enforced yet"),
        ({"not enforced": 36}, 0, True, "No invariant is enforced yet"),
        ({"verified": 3}, 0, True, "All 3 invariants hold"),
        ({"verified": 3, "not enforced": 1}, 0, True, "All 3 enforced invariants hold"),
        ({"frozen": 1}, 0, True, "The one invariant holds, apart from frozen bypasses"),
        ({"verified": 3, "not run": 1}, 0, True, "1 of 4 invariants did not run"),
        ({"broken": 2, "not run": 1}, 1, False, "2 invariants are broken, and 1 did not run"),
        ({"verified": 3}, 2, True, "The specs have 2 problems"),
        ({"verified": 3}, 0, False, "Checking the last edit"),
    ],
)
def test_the_headline_claims_no_more_than_was_checked(counts, problems, is_settled, headline):
    assert verdict(Counter(counts), problems, is_settled)[1] == headline


def test_one_spec_does_not_unfold_a_crowd_of_plug_ins(project):
    files = {f"app/plugins/p{n}/main.py": "" for n in range(30)}
    files |= {f"app/part{n}/main.py": "" for n in range(9)}
    project.write({**files, "app/plugins/p0/One.spec.md": "# One\n\nA plug-in.\n"})

    with scope(project) as server:
        shown = server.read("structure")["map"]["components"]

    assert [each["folder"] for each in shown if "plugins" in each["folder"]] == ["app/plugins"]
