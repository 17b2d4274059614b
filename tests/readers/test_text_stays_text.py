"""One project with odd text in every name and record, through each way out."""

import csv
import json
import os
import re
import shlex
import subprocess

import anyio
import cmarkgfm
import pytest
from mcp import Client, StdioServerParameters
from support.browser import chromium, scope
from support.odd import BYPASS, FILE, FOLDER, HIDDEN, ODD, RULE, odd_shop
from support.project import BIN
from support.session import APP, Session
from support.walk import every_command, walk

from coherence.model import limits
from coherence.model.problems import Problem
from coherence.model.quoting import shell_word
from coherence.workspace.consent import take_as_own

OBEYED = re.compile("[\x1b\x07\x9b\u202e]")
WORDS = {"odd": ODD, "file": f"./{FILE}", "folder": f"./{FOLDER}", "rule": RULE}
RECORDING = """
    decide ODD --over ODD --because ODD --about FILE --agent ODD
    defect ODD --evidence ODD --file FILE
    escalate ODD --because ODD
    conjecture ODD --could-be ODD --discriminated-by ODD
    work create ODD --success ODD --boundary FOLDER
    memory learn ODD --about FILE
    memory handover ODD
    task run ODD --command 'touch <b>'
    run
"""
READING = """
    why FILE
    query invariants FILE
    query component FOLDER
    query practice RULE
    query lexicon ODD
    economy FILE
    guard explain ODD
    scaffold invariant FOLDER ODD
    scaffold practice FOLDER name ODD
    lexicon show --check
    journal ODD
    diff ODD
    diff --format github
"""


def commands(lines):
    def word(found):
        return shlex.quote(WORDS[found[0].lower()]).replace("{", "{{").replace("}", "}}")

    return [re.sub("ODD|FILE|FOLDER|RULE", word, x.strip()) for x in lines.strip().splitlines()]


@pytest.fixture
def shop(tmp_path):
    shop = odd_shop(tmp_path / "it's <a> $shop")
    Session(shop).begin("Bash", command=f"=1+1 {shlex.quote(ODD)}; git reset --hard")
    assert [done for done in walk(shop.root, commands(RECORDING)) if done.status > 1] == []
    return shop


@pytest.mark.parametrize("text", ["a b", "it's", "$(echo a) `b` \\ !", f"a\n'{HIDDEN}\\n é"])
def test_a_suggested_word_reaches_the_program_whole(text):
    word = shell_word(text)

    assert subprocess.check_output(["bash", "-c", f"printf %s {word}"]).decode() == text
    assert not OBEYED.search(word + str(Problem(text, 1, text, text)))


def test_a_suggested_command_works_for_a_folder_with_an_odd_name(project):
    practice = f"- {RULE}: Go.\n  when: edit **/*.txt\n  step: Look.\n  because: so\n"
    project.write({f"{FOLDER}/A.spec.md": "# A\n\nB.\n", f"{FOLDER}/A.practice.md": practice})
    path = str(project.commit().root / FOLDER / "a.txt")
    reply, _ = Session(project).begin("Write", file_path=path, content="a")
    told = reply["hookSpecificOutput"]["additionalContext"]
    command = re.search(r"coherence enact .*", told)[0]

    done = subprocess.run(["bash", "-c", f"{BIN}/{command}"], cwd=project.root, capture_output=True)

    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.full
def test_a_name_that_is_not_utf8_is_named_as_the_cause(project):
    project.write(APP | {"app/n\udcff.py": "from app.store import rows\n"})

    run, mass, trust = walk(project.root, ["run --no-server", "mass --json", "trust --json"])

    assert run.status == 1 and "is not UTF-8. Rename the file" in run.output
    assert json.loads(mass.output) and json.loads(trust.output)


@pytest.mark.full
def test_commands_and_reports(shop):
    changing = ("init", "scaffold", "baseline", "adopt", "edit", "refute", "task run", "hooks")
    rest = [command for command in every_command() if not command.startswith(changing)]
    as_json = [f"{each} --json" for each in ("status", "spec", "diff", "journal", "trust")]
    task = re.search(r"t-\w{8}", shop.cli("task", "list").stdout)[0]
    pages = ["diff --format markdown", "report", f"task show {task} --markdown"]
    search, table = *commands("journal search ODD"), "audit --export csv"

    walked = walk(shop.root, [*pages, search, table, *as_json, *commands(READING), *rest])

    said = {done.command: done.output for done in reversed(walked)}
    assert [done for done in walked if done.status > 2 or OBEYED.search(done.output)] == []
    assert ODD in [record.get("chose") for record in json.loads(said["journal --json"])["records"]]
    assert "@nobody" in said[search]
    assert all(line.startswith("::") for line in said["diff --format github"].splitlines())
    cells = [cell for row in csv.reader(said[table].splitlines()) for cell in row]
    assert any(c.startswith("'=1+1") for c in cells) and not any(c.startswith("=") for c in cells)
    for page in pages:
        html = cmarkgfm.github_flavored_markdown_to_html(said[page])
        assert "id=odd&gt;" in html and not re.search("raw HTML omitted|<a |<img", html), html


@pytest.mark.full
def test_hooks_tools_and_pages(shop, tmp_path):
    take_as_own(shop.root)
    session, path = Session(shop, "two"), f"{FOLDER}/-w{HIDDEN}.py"
    said = [session.start()]
    before, end = session.begin("Write", file_path=str(shop.root / path), content=BYPASS)
    shop.write({path: BYPASS})
    said += [before["hookSpecificOutput"]["additionalContext"], end(), session.stop()["reason"]]
    tools = {
        **{tool: {} for tool in ("orient", "check", "structure", "review", "audit", "trust")},
        **{tool: {"paths": [FILE]} for tool in ("economy", "scan")},
        "why": {"target": FILE},
        "lexicon": {"check_paths": [FOLDER]},
        "stale_views": {"just_read": [FILE]},
        "journal_search": {"words": f"{ODD} NEAR( OR ^"},
        "journal_record": {"kind": "lesson", "text": f"--{ODD}", "paths": [FILE]},
    }

    async def converse():
        command = str(BIN / "coherence")
        started = StdioServerParameters(
            command=command, args=["mcp"], env=os.environ, cwd=shop.root
        )
        async with Client(started) as client:
            for tool, arguments in tools.items():
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, (tool, result.content)
                said.append(result.content[0].text)
            result = await client.call_tool("why", {"target": "a" * limits.ARGUMENTS.most})
            assert result.is_error and limits.ARGUMENTS.exceeded in result.content[0].text

    anyio.run(converse)
    assert [text for text in said if OBEYED.search(text)] == []

    shop.cli("scope", "--snapshot", "--out", str(snapshot := tmp_path / "scope.html"))
    with scope(shop, at_terminal=True) as server, chromium() as browser:
        status, answer = server.act("pinned/acknowledge", because="a" * limits.FORM.most)
        assert status == 413 and limits.FORM.exceeded in answer
        for address in (server.url, snapshot.as_uri()):
            page, showing = browser.new_page(), 0
            page.goto(address)
            page.get_by_role("navigation").get_by_role("link").first.wait_for()
            for tab in page.get_by_role("navigation").first.get_by_role("link").all():
                tab.click()
                page.wait_for_timeout(400)
                text = page.locator("#app").text_content()
                showing += "id=odd>" in text
                assert page.locator("#odd").count() == 0 and not OBEYED.search(text)
            assert showing >= 5
