"""The chain, and what is made of it. Entries are appended directly."""

import csv
import fcntl
import io
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import timedelta

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from coherence.audit.entry import Entry, digest
from coherence.audit.log import HEAD, Log, append
from coherence.audit.masking import masked
from coherence.audit.reading import entries, log_of
from coherence.audit.verify import verify
from coherence.journal.stamp import now

WRITER = """
import sys, pathlib
from coherence.audit.entry import Entry
from coherence.audit.log import Log
log = Log(pathlib.Path.cwd())
print(flush=True), sys.stdin.read()
for number in range(25):
    log.append([Entry(session=sys.argv[1], call=str(number))])
"""


def call(subject="ls", days_ago=0, **fields):
    usual = {"decision": "allowed", "tool": "shell", "host": "claude", "session": "one"}
    return Entry(at=now(-timedelta(days_ago)), subject=subject, **usual | fields)


@pytest.fixture
def log(project):
    append(project.root, *(call(f"echo {number}") for number in range(1, 6)))
    return log_of(project.root)


def tamper(log, statement, *values):
    with closing(sqlite3.connect(log / "state.db", isolation_level=None)) as db:
        db.executescript("DROP TRIGGER audit_unchanged; DROP TRIGGER audit_kept")
        db.execute(statement, values)


def faults(log, **options):
    return [fault.what for fault in verify(log, **options).faults]


@pytest.mark.parametrize("statement", ["DELETE FROM audit", "UPDATE audit SET rule = 'x'"])
def test_the_database_refuses_a_change(log, statement):
    with closing(sqlite3.connect(log / "state.db")) as db, pytest.raises(sqlite3.IntegrityError):
        db.execute(statement)


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("UPDATE audit SET subject = 'true' WHERE seq = 3", "Entry 3 was altered."),
        ("UPDATE audit SET score = 90 WHERE seq = 5", "Entry 5 was altered."),
        ("UPDATE audit SET host = x'41' WHERE seq = 2", "Entry 2 was altered."),
        ("DELETE FROM audit WHERE seq = 1", "Entry 1 is missing."),
        ("DELETE FROM audit WHERE seq IN (2, 3)", "Entries 2 to 3 are missing."),
        ("DELETE FROM audit WHERE seq = 5", "Entry 5 is missing."),
        ("DELETE FROM audit", "Entries 1 to 5 are missing."),
    ],
)
def test_tampering_is_found_and_later_entries_do_not_heal_it(project, log, statement, fault):
    assert faults(log) == []
    tamper(log, statement)

    assert faults(log) == [fault]
    append(project.root, call())
    assert faults(log) == [fault]


def test_a_last_entry_with_a_fresh_hash_is_found(project, log):
    *_, before, last = entries(log)
    hash = digest(replace(last, subject="true"), before.hash)
    tamper(log, "UPDATE audit SET subject = 'true', hash = ? WHERE seq = 5", hash)

    assert faults(log) == ["Entry 5 was altered."]
    append(project.root, call())
    assert faults(log)


def test_a_cut_is_found_though_the_head_went_too(project, log):
    noted = verify(log).head
    tamper(log, "DELETE FROM audit WHERE seq > 3")
    (log / HEAD).unlink()

    assert "cut off" in faults(log)[0]
    append(project.root, call())
    done = project.cli("audit", "verify", "--head", noted)
    assert done.returncode == 1
    assert "cut off before entry 4" in done.stdout and "rewritten" in done.stdout


def test_only_the_end_can_be_checked(log):
    tamper(log, "UPDATE audit SET subject = 'true' WHERE seq IN (1, 4)")

    assert faults(log, only_last=2) == ["Entry 4 was altered."]


def test_a_deleted_or_ruined_database_does_not_pass(project, log):
    (log / "state.db").write_bytes(b"ruined" * 1000)
    done = project.cli("audit", "verify")
    assert (done.returncode, "was damaged" in done.stderr) == (1, True)
    assert "Entries 1 to 5 are missing." in done.stdout

    (log / "state.db").unlink()
    assert faults(log) == ["Entries 1 to 5 are missing."]


def test_sixteen_writers_keep_one_chain(project):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": project.root}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(n)], **pipes) for n in range(16)]
    for step in (lambda w: w.stdout.readline(), lambda w: w.stdin.close()):
        list(map(step, writers))
    for writer in writers:
        with writer:
            assert writer.wait() == 0

    log = log_of(project.root)
    assert (verify(log).ok, verify(log).entries) == (True, 400)
    assert len({(entry.session, entry.call) for entry in entries(log)}) == 400


def test_a_writer_does_not_wait_for_a_stuck_one_and_loses_nothing(project, log):
    with (log / HEAD).open() as head, closing(Log(project.root)) as writer:
        fcntl.flock(head, fcntl.LOCK_EX)
        writer.append([call("late")])
        assert verify(log).entries == 5

    assert [entry.subject for entry in entries(log_of(project.root))][5:] == ["late"]
    assert verify(log).ok


@pytest.mark.parametrize(
    "command",
    [
        "PGPASSWORD=hunter2 psql",
        "export API_KEY='hunter2 two'",
        "mysql -u root -phunter2 shop",
        "docker login -u me -p hunter2",
        "sshpass -p hunter2 ssh host",
        "redis-cli -a hunter2 ping",
        "tool --password hunter2",
        "sqlcmd -U sa -P hunter2",
        "ldapsearch -D me -w hunter2",
        "htpasswd -bc users me hunter2",
        "mysqladmin -u root password hunter2",
        "echo hunter2 | docker login -u me --password-stdin",
        "openssl rsa -passin pass:hunter2",
        "tool --client-secret=hunter2",
        "curl -su me:hunter2 localhost",
        "curl -H 'Authorization: Bearer hunter2' localhost",
        "curl -H 'X-Api-Key: hunter2' localhost",
        'curl -d "{\\"password\\":\\"hunter2\\"}" localhost',
        "psql postgres://me:hunter2@localhost/shop",
        "psql -c \"ALTER USER me PASSWORD 'hunter2'\"",
        "aws configure set aws_secret_access_key hunter2",
        "redis-cli AUTH me hunter2",
        "rabbitmqctl add_user me hunter2",
        "rabbitmqctl change_password me 'hunter2 b'",
        "mosquitto_passwd -c -b users me hunter2",
        "net user me hunter2 /add",
        "dscl . -passwd /Users/me hunter2",
        "wpa_passphrase 'My net' hunter2",
        "nmcli dev wifi connect home password hunter2",
        "openssl passwd -6 -salt xyz hunter2",
        "mkpasswd -m sha-512 hunter2",
        "grafana-cli admin reset-admin-password hunter2",
        "vault login hunter2",
        "sqlplus -S me/hunter2@shop",
        "smbclient //host/share -U me%hunter2",
        "lftp -u me,hunter2 host",
        "security add-generic-password -a me -s shop -w hunter2",
        "chpasswd <<< me:hunter2",
        "echo hunter2 | passwd --stdin me",
        "keytool -list -storepass hunter2",
        "login me hunter2",
        "cd app && python cli.py login me hunter2 | tail",
        "cat > .env <<END\nDB_PASS=hunter2\nEND",
    ],
)
def test_even_a_weak_password_is_masked(command):
    assert "hunter2" not in masked(command)
    assert masked(command)[:4] == command[:4]


@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p src && ssh -p 22 host",
        "git commit -m 'Count each token once'",
        'curl -H "X-Api-Key: $API_KEY" localhost',
        "docker login --password-stdin",
        "grep -rn password src",
        "grep -r login src tests",
        "rm login page.py form.py",
        "git commit -m 'Mend the login page bug'",
        "docker login registry.example",
        "net user me /delete",
    ],
)
def test_other_text_stays(command):
    assert masked(command) == command


def test_filters(project):
    append(
        project.root,
        call("old", days_ago=3),
        call("git clean -fd", decision="denied", rule="git.clean", host="codex"),
        call("a.py", tool="write", score=60, session="two", actor="helper-7", agent="Explore"),
    )

    def found(*options):
        return [
            e["seq"] for e in json.loads(project.cli("audit", "--json", *options).stdout)["entries"]
        ]

    assert found("--denied", "--rule", "GIT", "--host", "codex", "--grep", "CLEAN") == [2]
    assert found("--since", "1d", "--decision", "allowed") == found("--limit", "1") == [3]
    assert found("--session", "helper", "--agent", "explore", "--tool", "write") == [3]
    assert found("--until", "1d") == [1]
    assert project.cli("audit", "--since", "soon").returncode == 2


def test_exports(project):
    subjects = ["=1+1", " @SUM(A1)", "-2", 'say "é",\nthen', "a;=1+1"]
    append(project.root, *map(call, subjects))

    rows = list(csv.DictReader(io.StringIO(project.cli("audit", "--export", "csv").stdout)))
    lines = project.cli("audit", "--export", "jsonl").stdout.splitlines()

    cells = ["'=1+1", "' @SUM(A1)", "'-2", 'say "é",\nthen', "a;'=1+1"]
    assert [row["subject"] for row in rows] == cells
    assert [Entry(**json.loads(line)) for line in lines] == list(entries(log_of(project.root)))


def test_the_report_keeps_commands_as_text_and_names_no_local_path(project, home):
    hostile = f"cat {home}/a | `x` \\| <img src=x> [a](b)\n# {project.root}/b"
    denial = {"decision": "denied", "rule": "git.clean"}
    append(project.root, call("earlier", 2, **denial), call(hostile, **denial))

    done = project.cli("report", "--today")

    page = MarkdownIt().enable("table").render(done.stdout)
    assert "1 session, 1 call, 1 denied" in page and "earlier" not in page
    assert "<img" not in page and "<a " not in page and "cat ~/a | `x`" in page
    assert "# ./b</code></td>\n<td><code>git.clean</code>" in page
    assert str(home.parent) not in done.stdout + project.cli("report", "--json").stdout
    tamper(log_of(project.root), "DELETE FROM audit WHERE seq = 1")
    done = project.cli("report")
    assert (done.returncode, "Entry 1 is missing" in done.stdout) == (1, True)


def test_status_sets_the_week_against_the_one_before(project):
    denial = {"decision": "denied", "rule": "git.clean"}
    append(project.root, call(days_ago=20), call(days_ago=9, **denial), call(days_ago=2, score=80))
    append(project.root, call(**denial), call(session="two", rule="git.clean", waiver="note"))

    shown, weekly = project.cli("status").stdout, project.cli("status", "--weekly").stdout
    week = json.loads(project.cli("status", "--weekly", "--json").stdout)["week"]

    sums = "The last 7 days: 2 sessions, 3 calls, 1 denied, 1 let through, mean score 80"
    assert sums in shown and "Denied by git.clean (1)" in shown and sums in weekly
    assert "The 7 days before: 1 session, 1 call, 1 denied" in weekly
    assert [day["tally"]["calls"] for day in week["days"]] == [0, 0, 0, 0, 1, 0, 2]
